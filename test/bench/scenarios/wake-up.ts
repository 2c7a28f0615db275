import { type Sample, total } from '../../support/samples.ts'
import { createTopic } from '../../support/topics.ts'
import { until } from '../../support/until.ts'
import { startSubscribed, stopNode } from '../contenders.ts'
import { quantileMs } from '../measure.ts'
import { startNginx } from '../nginx.ts'
import { type Bench, compare } from '../report.ts'

export async function wakeUp(bench: Bench): Promise<void> {
  await compare(bench, 'Commit wake-up: 2,000 requests to an idle consumer in another thread', {
    async qoh() {
      const topic = await createTopic(bench.bootstrap)
      const nginx = await startNginx()
      const { node, document } = await startSubscribed(bench.bootstrap, { topic, uri: nginx.url })
      await until(async () => (await node.status(document))?.state === 'running')
      const ask = async (): Promise<Sample[]> => {
        for (let i = 0; i < 2000; i++)
          await node.api('POST', `/broker/subscription/${document.group.id}/${document.id}/commit`)
        return node.metrics()
      }
      const [before, after] = [await ask(), await ask()]
      await Promise.all([stopNode(node), nginx.stop()])
      const name = 'qoh_commit_wakeup_seconds'
      const grown = (series: string): number => total(after, series) - total(before, series)
      const us = (share: number): number => 1000 * quantileMs(after, name, share, before)
      return {
        'p50 ≤ µs': us(0.5),
        'p99 ≤ µs': us(0.99),
        'mean µs': (1e6 * grown(`${name}_sum`)) / grown(`${name}_count`),
      }
    },
  })
}
