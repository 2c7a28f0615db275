import type { Browser, Page } from 'playwright-core'
import { launchBrowser } from '../../support/browser.ts'
import { LOOPBACK } from '../../support/ports.ts'
import { createTopic } from '../../support/topics.ts'
import { startNode, stopNode } from '../contenders.ts'
import { allRunning, subscribeMany } from '../crowd.ts'
import { type Bench, compare, type Figures } from '../report.ts'
import { medianOf } from '../timing.ts'

const LOADS = 3
const REFRESHES = 3

/** Runs in the page. It gives the time since the navigation began, once a frame with rows in it is drawn. */
const ROWS_DRAWN = `new Promise(function look(resolve) {
  requestAnimationFrame(() =>
    document.querySelector('tbody tr') ? setTimeout(() => resolve(performance.now())) : look(resolve))
})`

async function open(page: Page, url: string): Promise<number> {
  await page.goto(url, { waitUntil: 'commit' })
  return page.evaluate<number>(ROWS_DRAWN)
}

/** Each page has a context of its own, and so nothing in its cache. */
async function inNewPage<T>(browser: Browser, work: (page: Page) => Promise<T>): Promise<T> {
  const page = await browser.newPage()
  return work(page).finally(() => page.close())
}

/** From one of the page's own requests for the list to the next, so with the drawing of the answer. */
async function refreshes(page: Page): Promise<Figures> {
  const devTools = await page.context().newCDPSession(page)
  await devTools.send('Performance.enable', { timeDomain: 'threadTicks' })
  const atNextRequest = async (): Promise<(name: string) => number> => {
    await page.waitForRequest('**/broker/subscription')
    const { metrics } = await devTools.send('Performance.getMetrics')
    return (name) => metrics.find((metric) => metric.name === name)?.value ?? Number.NaN
  }
  const first = await atNextRequest()
  let last = first
  for (let refresh = 0; refresh < REFRESHES; refresh++) last = await atNextRequest()
  const each = (name: string): number => (last(name) - first(name)) / REFRESHES
  return {
    "a refresh, CPU ms of the page's thread": 1000 * each('TaskDuration'),
    's between refreshes': each('Timestamp'),
    'heap, MB': last('JSHeapUsedSize') / 2 ** 20,
  }
}

async function withSubscriptions({ bootstrap }: Bench, count: number): Promise<Figures> {
  const [node, topic] = await Promise.all([startNode(bootstrap), createTopic(bootstrap)])
  await subscribeMany(node, count, { topic, uri: `http://${LOOPBACK}:9/` })
  await allRunning(node, count)
  const browser = await launchBrowser()
  try {
    return {
      'first rows, ms': await medianOf(LOADS, () => inNewPage(browser, (page) => open(page, node.url))),
      ...(await inNewPage(browser, (page) => open(page, node.url).then(() => refreshes(page)))),
    }
  } finally {
    await browser.close()
    await stopNode(node)
  }
}

export async function consolePage(bench: Bench): Promise<void> {
  await compare(bench, "The console's list in headless Chromium, with an empty cache", {
    '100 subscriptions': () => withSubscriptions(bench, 100),
    '1,000 subscriptions': () => withSubscriptions(bench, 1000),
  })
}
