import { expect, it } from 'vitest'
import { produce, startQoh, total, uniqueName, until } from '../support/in-test.ts'
import { act, call, caughtUp, numbers, pathOf, soon, sorted, statusOf, statusReaches } from './calls.ts'
import { allHave, idOf, requestsFor, startCluster } from './cluster-scene.ts'

const spread = (from, to) => numbers(from, to).map((value) => ({ value, partition: value % 3 }))

/** Each node's figure, sorted. */
async function overNodes(nodes, name, labels = {}) {
  return sorted(await Promise.all(nodes.map(async (node) => total(await node.metrics(), name, labels))))
}

function onBothWorkers(node, document) {
  return until(async () => {
    const { state, nodes, partitions } = await statusOf(node, document)
    return state === 'running' && nodes.length === 2 && partitions.length === 3
  })
}

it('an API node controls the consumers of workers, and every node reports only its own', async () => {
  const { kafka, topic, endpoint, nodes, describe } = await startCluster(['api', 'api', 'worker', 'worker'])
  const [api, second, ...workers] = nodes
  const document = describe('a', {
    instances: 2,
    method: { deadLetterTopic: uniqueName('dead'), delayOnErrorMs: 50 },
  })
  await api.subscribe(document)
  await onBothWorkers(second, document)
  const listed = () => call(api, 'GET', '/cluster/nodes')
  const entryOf = async (node) => (await listed()).find(({ id }) => id === idOf(node))
  await soon(listed).toHaveLength(4)
  expect(await entryOf(api)).toMatchObject({ role: 'api', consumers: 0, threads: 0 })
  await soon(() => entryOf(workers[0])).toEqual({
    id: idOf(workers[0]),
    role: 'worker',
    version: expect.any(String),
    startedAt: expect.stringMatching(/Z$/),
    draining: false,
    consumers: 1,
    threads: 1,
    memoryBytes: expect.any(Number),
  })
  await soon(() => overNodes(nodes, 'qoh_cluster_nodes', { role: 'worker' })).toEqual([2, 2, 2, 2])
  for (const path of ['/broker/subscription', '/cluster/nodes', '/docs', '/'])
    expect((await workers[0].api('GET', path)).body.details).toContain('"worker"')

  endpoint.handler = ({ body, headers }) => (`${body}` === '0' && !headers['qoh-redrive'] ? 500 : 204)
  await produce(kafka, topic, spread(0, 9))
  await statusReaches(second, document, {
    lag: 3,
    partitions: [{ oldest: { offset: '0', lastAnswer: expect.stringContaining('500') } }, {}, {}],
  })
  await soon(() => overNodes(nodes, 'qoh_lag_messages')).toEqual([0, 0, 0, 3])
  await act(api, document, 'give-up', { topic, partition: 0, offset: '0' })
  await caughtUp(second, document)
  expect(await act(second, document, 'redrive', {})).toEqual({ count: 1 })
  await caughtUp(api, document)
  expect(endpoint.requests.filter(({ headers }) => headers['qoh-redrive'])).toHaveLength(1)

  await act(api, document, 'pause')
  expect((await statusOf(second, document)).state).toBe('paused')
  const sent = endpoint.requests.length
  await produce(kafka, topic, spread(9, 15))
  await statusReaches(second, document, { lag: 6, nodes: [] })
  await soon(() => overNodes(nodes, 'qoh_lag_messages')).toEqual([0, 0, 0, 6])
  await soon(() => overNodes(nodes, 'qoh_consumer_state')).toEqual([0, 0, 0, 1])
  expect(endpoint.requests).toHaveLength(sent)
  await act(second, document, 'resume')
  await onBothWorkers(api, document)
  await caughtUp(api, document)

  endpoint.handler = () => 204
  endpoint.requests.length = 0
  await act(second, document, 'seek', { to: 'earliest' })
  expect(await allHave(endpoint, ['a'], 15)).toEqual([0])

  await call(api, 'DELETE', pathOf(document))
  expect((await second.api('GET', pathOf(document))).status).toBe(404)
  await soon(() => overNodes(nodes, 'qoh_messages_total')).toEqual([0, 0, 0, 0])
})

it('makes a subscription once that is posted to two nodes at once', async () => {
  const { kafka, topic, endpoint, nodes, describe } = await startCluster(['all', 'all'])
  const ids = numbers(0, 8)
  for (const id of ids) {
    const document = describe(id, { group: { messageModel: 'BROADCASTING', durable: id % 2 === 0 } })
    const answers = await Promise.all(nodes.map((node) => node.api('POST', '/broker/subscription', document)))
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 400])
  }
  await produce(kafka, topic, spread(0, 6))
  expect(await allHave(endpoint, ids, 6)).toEqual(ids.map(() => 0))
  await soon(() => call(nodes[1], 'GET', '/cluster/nodes')).toMatchObject([
    { consumers: 4 },
    { consumers: 4 },
  ])
})

it('holds a rate limit across nodes, and gives a busy node what an idle one leaves', async ({ annotate }) => {
  const rateLimit = 100
  const { kafka, topic, endpoint, nodes, describe } = await startCluster(['all', 'all'])
  const document = describe('a', { instances: 2, config: { concurrencyFactor: 20 }, method: { rateLimit } })
  await nodes[0].subscribe(document)
  await onBothWorkers(nodes[0], document)
  const times = () => requestsFor(endpoint, 'a').map(({ at }) => at)
  const mostWithin = (ms, all = times()) =>
    Math.max(0, ...all.map((from) => all.filter((at) => at >= from && at < from + ms).length))
  const starts = () => nodes.map(({ logs }) => logs.filter(({ msg }) => msg === 'partitions assigned').length)

  await produce(
    kafka,
    topic,
    numbers(0, 700).map((value) => ({ value, partition: 0 })),
  )
  await endpoint.received(100)
  const startsBefore = starts()
  await endpoint.received(700)
  const alone = mostWithin(3000)
  await produce(kafka, topic, spread(700, 1300))
  await endpoint.received(1300)
  await annotate(`in 3 s: ${alone} from one node, and at most ${mostWithin(3000)} in all`)
  expect(alone).toBeGreaterThan(0.7 * 3 * rateLimit)
  expect(mostWithin(3000)).toBeLessThan(1.15 * 3 * rateLimit)
  expect(starts()).toEqual(startsBefore)
})

it('a node on files is a cluster of one, and takes no other role', async () => {
  const node = await startQoh()
  expect(await call(node, 'GET', '/cluster/nodes')).toMatchObject([{ id: idOf(node), role: 'all' }])
  await expect(startQoh({ args: ['--role', 'worker'] })).rejects.toThrow(/app\.persistence\.redis\.url/)
})
