import { setTimeout as sleep } from 'node:timers/promises'
import { type Sample, total } from '../support/samples.ts'
import { until } from '../support/until.ts'
import { cpuSeconds, memoryMb } from './process-usage.ts'

export interface Speed {
  readonly perSecond: number
  readonly perCpuSecond: number
  readonly peakMb: number
}

const SAMPLE_MS = 100
/** The first half of a run opens connections and compiles code. */
export const WARM_UP = 0.5

/** Watches a process work through a backlog, for a few seconds or until that is nearly gone. */
export async function measure(
  pid: number,
  progress: () => Promise<number> | number,
  backlog: number,
  runMs = 8000,
): Promise<Speed> {
  await until(progress, { what: 'the first delivery', timeoutMs: 60_000 })
  const samples: { at: number; done: number; cpu: number }[] = []
  for (const start = performance.now(); performance.now() - start < runMs; await sleep(SAMPLE_MS)) {
    const done = await progress()
    if (done > 0.95 * backlog) break
    samples.push({ at: performance.now(), done, cpu: cpuSeconds(pid) })
  }
  const from = samples[Math.floor(samples.length * WARM_UP)]
  const to = samples.at(-1)
  if (!from || !to || samples.length < 8) throw new Error('the backlog is too small to time on this machine')
  return {
    perSecond: ((to.done - from.done) * 1000) / (to.at - from.at),
    perCpuSecond: (to.done - from.done) / (to.cpu - from.cpu),
    peakMb: memoryMb(pid, 'peak'),
  }
}

/** The bound of the bucket that holds this share of what was observed since `before`, in milliseconds. */
export function quantileMs(
  metrics: readonly Sample[],
  name: string,
  share: number,
  before: readonly Sample[] = [],
): number {
  const count = (series: string, labels = {}): number =>
    total(metrics, series, labels) - total(before, series, labels)
  const bounds = metrics.filter((sample) => sample.name === `${name}_bucket`).map(({ labels }) => labels.le)
  const bound = bounds.find((le) => count(`${name}_bucket`, { le }) >= share * count(`${name}_count`))
  return bound === '+Inf' ? Number.POSITIVE_INFINITY : Number(bound) * 1000
}
