import { setTimeout as sleep } from 'node:timers/promises'
import { createTopic } from '../../support/topics.ts'
import { until } from '../../support/until.ts'
import { startSubscribed, startYardstick, stopNode } from '../contenders.ts'
import { allRunning } from '../crowd.ts'
import { startNginx } from '../nginx.ts'
import { type Bench, compare, type Figures } from '../report.ts'

const WARM_UP = 1000
const TIMED = 1000
/** Lets every thread fall asleep before the next request. */
const PAUSE_MS = 2
const SERIES = /^qoh_commit_wakeup_seconds_(?:sum|count)\{.*\} (\S+)$/gm

function figuresOf(microseconds: readonly number[]): Figures {
  const sorted = microseconds.slice(WARM_UP).sort((one, other) => one - other)
  const at = (share: number): number => sorted[Math.ceil(share * sorted.length) - 1] ?? Number.NaN
  return { 'p50, µs': at(0.5), p10: at(0.1), p90: at(0.9), p99: at(0.99) }
}

/**
 * From the main thread's reading of the clock, just before it writes the shared word, until the committer in
 * the consumer's thread starts the commit. The histogram's sum is read after each request, and what it has
 * grown by is that request's own time, whatever the buckets are.
 */
async function throughApi({ bootstrap }: Bench): Promise<Figures> {
  const [topic, nginx] = await Promise.all([createTopic(bootstrap), startNginx()])
  const { node, document } = await startSubscribed(bootstrap, { topic, uri: nginx.url })
  await allRunning(node, 1)
  const call = async (method: string, path: string): Promise<string> => {
    const answer = await fetch(node.url + path, { method })
    if (!answer.ok) throw new Error(`${path} answered ${answer.status}`)
    return answer.text()
  }
  const histogram = async (): Promise<{ sum: number; count: number }> => {
    const [sum, count] = (await call('GET', '/metrics')).matchAll(SERIES)
    if (!sum || !count) throw new Error('/metrics lacks qoh_commit_wakeup_seconds')
    return { sum: Number(sum[1]), count: Number(count[1]) }
  }

  const microseconds: number[] = []
  for (let before = await histogram(); microseconds.length < WARM_UP + TIMED; ) {
    await sleep(PAUSE_MS)
    await call('POST', `/broker/subscription/${document.group.id}/${document.id}/commit`)
    const after = await histogram()
    // The consumer's own commits are counted there too, and cross no thread.
    if (after.count === before.count + 1) microseconds.push(1e6 * (after.sum - before.sum))
    before = after
  }
  await Promise.all([stopNode(node), nginx.stop()])
  return figuresOf(microseconds)
}

async function bare(): Promise<Figures> {
  let printed = ''
  const child = await startYardstick(
    'bare-wake-up',
    { requests: WARM_UP + TIMED, pauseMs: PAUSE_MS },
    (line) => {
      printed = line
    },
  )
  await until(() => printed, { everyMs: 500, what: child.output })
  await child.end('SIGKILL')
  return figuresOf(JSON.parse(printed))
}

export async function wakeUp(bench: Bench): Promise<void> {
  await compare(bench, 'Commit wake-up of a sleeping thread: 1,000 requests, each timed exactly', {
    'qoh, asked through its API': () => throughApi(bench),
    'two bare Node threads': bare,
  })
}
