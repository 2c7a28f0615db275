import { spawnSync } from 'node:child_process'
import { startEndpoint } from '../../support/endpoint.ts'
import { QOH_BIN, startQoh, subscription } from '../../support/qoh.ts'
import { type Bench, compare, type Figures, printShare } from '../report.ts'
import { medianOf, timeMs } from '../timing.ts'

const RUNS = 20
const SUBSCRIPTIONS = 5

async function timed(work: () => unknown): Promise<Figures> {
  return { ms: await medianOf(RUNS, () => timeMs(work)) }
}

function runNode(...args: string[]): void {
  const { status, stderr } = spawnSync(process.execPath, args)
  if (status !== 0) throw new Error(`${stderr}`)
}

export async function cli(bench: Bench): Promise<void> {
  const [node, endpoint] = await Promise.all([
    startQoh({ kafka: bench.bootstrap, embedded: {} }),
    startEndpoint(),
  ])
  for (let made = 0; made < SUBSCRIPTIONS; made++)
    await node.subscribe(subscription({ topic: 'orders', uri: endpoint.url, broker: 'embedded' }))
  const times = await compare(bench, `The command line's start, with ${SUBSCRIPTIONS} subscriptions`, {
    'node -e 0': () => timed(() => runNode('-e', '0')),
    'the request alone': () => timed(() => node.api('GET', '/broker/subscription')),
    'qoh list': () => timed(() => runNode(QOH_BIN, 'list', '--url', node.url)),
  })
  const own = Number(times['qoh list'].ms) - Number(times['the request alone'].ms)
  printShare('qoh list less its request, of node -e 0', own, times['node -e 0'].ms)
  await node.remove()
  await endpoint.stop()
}
