import {
  type Broker,
  type BrokerAdmin,
  type BrokerHost,
  type Commit,
  causeOf,
  type PartitionOffset,
  type PartitionRef,
  partitionKey,
  type TopicInfo,
  type TopicSelection,
} from '@qoh/core'
import { accept, type Result, refuse, Unavailable } from './result.ts'

export interface Partition extends PartitionRef {
  readonly topicId: string
}

/** The configured brokers, with one admin connection to each, made when it is first needed. */
export class Brokers {
  readonly #brokers: ReadonlyMap<string, Broker>
  readonly #admins = new Map<string, BrokerAdmin>()
  #closed = false

  constructor(brokers: ReadonlyMap<string, Broker>) {
    this.#brokers = brokers
  }

  has(name: string): boolean {
    return this.#brokers.has(name)
  }

  find(name: string): Result<Broker> {
    const broker = this.#brokers.get(name)
    return broker ? accept(broker) : refuse('invalid', this.whyNot(name), ['broker'])
  }

  whyNot(name: string): string {
    const known = [...this.#brokers.keys()].map((other) => JSON.stringify(other)).join(', ')
    return `no broker ${JSON.stringify(name)} is configured; this node has ${known || 'none'}`
  }

  /** Rejects with `Unavailable`, which names the broker. */
  async ask<T>(name: string, question: (admin: BrokerAdmin, broker: Broker) => Promise<T>): Promise<T> {
    const broker = this.#brokers.get(name)
    if (!broker) throw new Unavailable(this.whyNot(name))
    if (this.#closed) throw new Unavailable('this node is stopping')
    const admin = this.#admins.get(name) ?? broker.admin()
    this.#admins.set(name, admin)
    try {
      return await question(admin, broker)
    } catch (error) {
      throw new Unavailable(`broker ${JSON.stringify(name)}: ${causeOf(error)}`)
    }
  }

  async close(): Promise<void> {
    this.#closed = true
    await Promise.allSettled([...this.#admins.values()].map((admin) => admin.close()))
    this.#admins.clear()
  }
}

/** By name, the brokers that run inside this node. */
export function hostsOf(brokers: ReadonlyMap<string, Broker>): Map<string, BrokerHost> {
  return new Map([...brokers].flatMap(([name, { host }]) => (host ? [[name, host]] : [])))
}

/** By name, the existing topics that any of the selections may read. */
export async function topicsFor(
  admin: BrokerAdmin,
  selections: Iterable<TopicSelection>,
): Promise<Map<string, TopicInfo>> {
  const all = [...selections]
  const listed = all.some(({ patterns }) => patterns.length > 0) ? await admin.topics() : []
  const found = new Map(listed.map((topic) => [topic.name, topic]))
  // An internal topic is not listed, and can still be named.
  const unlisted = [...new Set(all.flatMap(({ names }) => names))].filter((name) => !found.has(name))
  for (const topic of unlisted.length > 0 ? await admin.topics(unlisted) : []) found.set(topic.name, topic)
  return found
}

export function topicsRead(selection: TopicSelection, topics: ReadonlyMap<string, TopicInfo>): TopicInfo[] {
  return selection.patterns.length > 0
    ? [...topics.values()].filter(({ name }) => selection.entryFor(name))
    : selection.names.flatMap((name) => topics.get(name) ?? [])
}

export function partitionsRead(
  selection: TopicSelection,
  topics: ReadonlyMap<string, TopicInfo>,
): Partition[] {
  return topicsRead(selection, topics).flatMap(({ name, id, partitions }) =>
    selection.partitionsOf(name, partitions).map((partition) => ({ topic: name, topicId: id, partition })),
  )
}

export function partitionsOf({ name, id, partitions }: TopicInfo): Partition[] {
  return Array.from({ length: partitions }, (_, partition) => ({ topic: name, topicId: id, partition }))
}

export function byPartition<T extends PartitionRef>(items: Iterable<T>): Map<string, T> {
  return new Map(Array.from(items, (item) => [partitionKey(item), item]))
}

export async function commitsOf(admin: BrokerAdmin, brokerGroup: string): Promise<Map<string, Commit>> {
  return byPartition(await admin.commits(brokerGroup))
}

/** Each partition with its offset at a moment: `earliest`, `latest` or an ISO time. */
export async function offsetsAt<T extends PartitionRef>(
  admin: BrokerAdmin,
  partitions: readonly T[],
  moment: string,
): Promise<(T & PartitionOffset)[]> {
  if (partitions.length === 0) return []
  // Kafka reads a negative time as one of its own code numbers.
  const at = moment === 'earliest' || moment === 'latest' ? moment : Math.max(0, Date.parse(moment))
  const offsets = await admin.offsetsAt(partitions, at)
  return partitions.map((partition, index) => ({
    ...partition,
    offset: (offsets[index] as PartitionOffset).offset,
  }))
}

/** The log holds the offsets from `oldest` to just before `end`. */
export interface Extent {
  readonly oldest: bigint
  readonly end: bigint
}

export async function extentsOf<T extends PartitionRef>(
  admin: BrokerAdmin,
  partitions: readonly T[],
): Promise<(T & Extent)[]> {
  const [oldest, ends] = await Promise.all([
    offsetsAt(admin, partitions, 'earliest'),
    offsetsAt(admin, partitions, 'latest'),
  ])
  return partitions.map((partition, index) => ({
    ...partition,
    oldest: (oldest[index] as PartitionOffset).offset,
    end: (ends[index] as PartitionOffset).offset,
  }))
}
