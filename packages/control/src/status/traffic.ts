import { BUCKETS, type ConsumerStatus, OUTCOMES } from '@qoh/core'
import type { Traffic } from './report.ts'

const BOUNDS = [...BUCKETS.map(String), '+Inf']

export function trafficOf(consumers: readonly ConsumerStatus[]): Traffic {
  const messages = {} as Traffic['messages']
  for (const outcome of OUTCOMES) messages[outcome] = 0
  const total: Traffic = { consumers: 0, messages, failedAttempts: 0, dt: { sumSeconds: 0, buckets: {} } }
  const { dt } = total
  for (const { traffic } of consumers) {
    if (!traffic) continue
    total.consumers++
    for (const outcome of OUTCOMES) messages[outcome] += traffic.messages[outcome]
    total.failedAttempts += traffic.failedAttempts
    dt.sumSeconds += traffic.dt.sumSeconds
    BOUNDS.forEach((bound, index) => {
      const count = traffic.dt.counts[index]
      if (count) dt.buckets[bound] = (dt.buckets[bound] ?? 0) + count
    })
  }
  return total
}
