import kafkajs from 'kafkajs'
import { request } from 'undici'
import { seeded } from '../../e2e/load.ts'
import { kafkaClient } from '../../support/kafka-client.ts'
import { startLoadBalancer } from '../../support/load-balancer.ts'
import { LOOPBACK } from '../../support/ports.ts'
import { createTopic } from '../../support/topics.ts'
import { until } from '../../support/until.ts'
import type { Recorder } from '../history.ts'
import { documentOf, pathOf, type Stream } from '../workload.ts'
import { CLUSTER, LONE, startNode, type WatchedNode } from './nodes.ts'
import { apiWriter, directWriter, Feed } from './producers.ts'
import type { ProxiedKafka } from './proxied-kafka.ts'
import { type Receiver, startReceiver } from './receiver.ts'
import { type RedisPair, startRedisPair } from './redis-pair.ts'
import { type SmallDisk, startSmallDisk } from './small-disk.ts'

const DISK_BYTES = 48 * 2 ** 20
/** Longer than a drain, so only a node that is frozen or gone makes a call start again. */
const CALL_MS = 30_000

/** Everything that a fault can be aimed at. */
export interface Rig {
  readonly kafka: ProxiedKafka
  readonly redis: RedisPair
  readonly disk: SmallDisk
  readonly receiver: Receiver
  readonly feeds: readonly Feed[]
  node(name: string): WatchedNode
  /** A call on a stream's subscription, made again until it succeeds, as an operator would. Gives its `data`. */
  operate(stream: Stream, method: 'GET' | 'PUT' | 'POST', action?: string, body?: unknown): Promise<unknown>
}

export interface RigOptions {
  readonly kafka: ProxiedKafka
  readonly streams: readonly Stream[]
  readonly seed: string
  readonly bin: string
  readonly folder: string
  readonly record: Recorder
  /** Is given each part as it starts, to stop it. */
  readonly own: <Part extends { stop(): Promise<unknown> }>(part: Part) => Part
}

/** Resolves once every subscription is made and the producers run. */
export async function startRig({ kafka, streams, seed, bin, folder, record, own }: RigOptions): Promise<Rig> {
  const { bootstrap } = kafka.cluster
  const [redis, disk, receiver] = await Promise.all([
    startRedisPair().then(own),
    startSmallDisk(DISK_BYTES).then(own),
    startReceiver(seed, record).then(own),
  ])
  for (const { topic, partitions, embedded } of streams)
    if (!embedded) await createTopic(bootstrap, { name: topic, partitions })

  const clustered = {
    kafka: kafka.proxies.map(({ address }) => address).join(),
    // qoh's own time-outs, in place of the short ones of other tests.
    brokerConfig: {
      'session.timeout.ms': undefined,
      'heartbeat.interval.ms': undefined,
      'metadata.max.age.ms': undefined,
    },
    config: {
      'app.persistence.redis.sentinel': { master: 'main', nodes: [`${LOOPBACK}:${redis.sentinel.port}`] },
      // Fewer than its consumers, so that some share a thread and threads outlive consumers.
      'app.threads.max': 2,
    },
  }
  const alone = {
    directory: disk.folder,
    through: disk.through,
    embedded: {
      partitions: streams.find(({ embedded }) => embedded)?.partitions,
      // Without its reserve, the broker meets the full disk itself.
      'min.free.bytes': 0,
      'retention.bytes': DISK_BYTES / 8,
    },
  }
  const setting = {
    folder,
    endpointPort: receiver.port,
    proxyPorts: kafka.proxies.map(({ port }) => port),
    record,
  }
  const started = [...CLUSTER, LONE].map(async (name) => {
    const options = { bin, ...(name === LONE ? alone : clustered) }
    return [name, own(await startNode(name, setting, options))] as const
  })
  const nodes = new Map(await Promise.all(started))
  const node = (name: string): WatchedNode => nodes.get(name) as WatchedNode
  const balancer = own(await startLoadBalancer(CLUSTER.map((name) => node(name).qoh.url)))
  const apiOf = ({ embedded }: Stream): string => (embedded ? node(LONE).qoh.url : balancer.url)

  const operate: Rig['operate'] = (stream, method, action = '', body = undefined) =>
    until(
      async () => {
        const answer = await request(apiOf(stream) + pathOf(stream) + action, {
          method,
          headersTimeout: CALL_MS,
          ...(body !== undefined && {
            headers: { 'content-type': 'application/json' },
            body: JSON.stringify(body),
          }),
        })
        const text = await answer.body.text()
        if (answer.statusCode !== 200) throw new Error(`${answer.statusCode} ${text}`)
        return JSON.parse(text).data
      },
      { what: `${method} ${pathOf(stream)}${action}`, timeoutMs: 180_000, everyMs: 500 },
    )

  const producer = kafkaClient(bootstrap, { requestTimeout: 20_000, retry: { retries: 2 } }).producer({
    allowAutoTopicCreation: false,
    createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
  })
  await producer.connect()
  own({ stop: () => producer.disconnect() })
  for (const stream of streams) await operate(stream, 'PUT', '', documentOf(stream, receiver.url))
  const feeds = streams.map((stream) => {
    const feed = own(new Feed(stream, seeded(`${seed} ${stream.topic}`), record))
    feed.add(apiWriter(apiOf(stream), stream))
    if (!stream.embedded) feed.add(directWriter(producer, stream))
    return feed
  })
  return { kafka, redis, disk, receiver, feeds, node, operate }
}
