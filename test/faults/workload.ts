import { BROKER, type SubscriptionDocument, subscription } from '../support/subscription.ts'
import type { Promised } from './history.ts'

export const INSTANCES = 3
/** The shortest freeze that can cost a member its session, with qoh's defaults. It outlasts a request too. */
export const TIMEOUT_MS = 8000

/** A topic, its producers, and its one subscription, which has the topic's name as its id and group. */
export interface Stream {
  readonly topic: string
  readonly embedded?: true
  readonly partitions: number
  /** Each producer writes this many to one partition, this often. Bursts cost few commits. */
  readonly burst: { readonly messages: number; readonly everyMs: number }
  readonly config: {
    readonly concurrencyFactor: number
    readonly maxUncommitted?: number
    readonly ordering?: 'key'
  }
  readonly batch?: { readonly maxMessages: number }
  readonly group?: { readonly messageModel: 'BROADCASTING' }
}

/** About 1,000 messages a second at a load of 1. The suffix lets runs share a Kafka. */
export function workload(suffix: string, load: number): Stream[] {
  return [
    {
      topic: `keyed-${suffix}`,
      // One for each consumer, and never more, so that a node needs the same number of connections throughout.
      partitions: 3,
      burst: { messages: 60, everyMs: 500 / load },
      config: { concurrencyFactor: 16, maxUncommitted: 32, ordering: 'key' },
    },
    {
      topic: `batched-${suffix}`,
      partitions: 3,
      burst: { messages: 200, everyMs: 560 / load },
      config: { concurrencyFactor: 2, maxUncommitted: 4, ordering: 'key' },
      batch: { maxMessages: 100 },
    },
    {
      topic: `strict-${suffix}`,
      partitions: 3,
      burst: { messages: 3, everyMs: 1000 / load },
      config: { concurrencyFactor: 1 },
      group: { messageModel: 'BROADCASTING' },
    },
    {
      topic: `embedded-${suffix}`,
      embedded: true,
      partitions: 2,
      burst: { messages: 20, everyMs: 500 / load },
      config: { concurrencyFactor: 4, ordering: 'key' },
    },
  ]
}

export function promisedTo({ topic, config, batch }: Stream): Promised {
  return {
    topic,
    order: config.concurrencyFactor === 1 ? 'partition' : 'key',
    bound: (config.maxUncommitted ?? config.concurrencyFactor) * (batch?.maxMessages ?? 1),
  }
}

export function brokerOf({ embedded }: Stream): string {
  return embedded ? 'embedded' : BROKER
}

export function pathOf({ topic }: Stream): string {
  return `/broker/subscription/${topic}/${topic}`
}

export function documentOf(stream: Stream, uri: string, instances = INSTANCES): SubscriptionDocument {
  const { topic, config, batch, group } = stream
  return subscription({
    id: topic,
    group: { id: topic, ...group },
    broker: brokerOf(stream),
    topic,
    config,
    instances: stream.embedded ? 1 : instances,
    uri,
    method: { batch, timeoutMs: TIMEOUT_MS, delayOnErrorMs: 50, maxDelayMs: 2000 },
  })
}
