import { expect, it } from 'vitest'
import { committedOffsets, startKafka, startLoadBalancer, total, until } from '../support/in-test.ts'
import { call, numbers, pathOf, soon } from './calls.ts'
import { allHave, idOf, requestsFor, settled, startCluster, startFeed } from './cluster-scene.ts'

const QOH_DEFAULTS = {
  'session.timeout.ms': undefined,
  'heartbeat.interval.ms': undefined,
  'metadata.max.age.ms': undefined,
}

/** Every third is pinned, and every third a broadcast member. */
function variously(topic, index) {
  const pinned = { topics: [{ name: topic, partitions: [0, 1, 2].map((number) => ({ number })) }] }
  return [{}, pinned, { group: { messageModel: 'BROADCASTING' } }][Math.floor(index / 3) % 3]
}

/** Reads and writes through the load balancer until `stop`, which gives the calls that failed. */
function keepCalling(url, document) {
  const path = pathOf(document)
  const round = [
    ['PUT', path, document],
    ['GET', '/broker/subscription'],
    ['POST', `${path}/commit`],
    ['POST', `${path}/pause`],
    ['GET', '/cluster/nodes'],
    ['DELETE', path],
  ]
  let [calling, calls] = [true, 0]
  const failed = []
  const done = (async () => {
    for (; calling || calls % round.length > 0; calls++) {
      const [method, where, body] = round[calls % round.length]
      const response = await fetch(url + where, { method, body: JSON.stringify(body) })
      const text = await response.text()
      if (!response.ok) failed.push(`${method} ${where}: ${response.status} ${text}`)
      // The pace of a busy operator.
      await new Promise((resolve) => setTimeout(resolve, 50))
    }
  })()
  const stop = async () => {
    calling = false
    await done
    return failed
  }
  return { calls: () => calls, stop }
}

it('three nodes with 30 subscriptions come through a rolling restart and a kill -9', async ({ annotate }) => {
  const { bootstrap } = await startKafka({ stock: true })
  const { kafka, topic, endpoint, nodes, describe } = await startCluster(['all', 'all', 'all'], {
    kafka: bootstrap,
    brokerConfig: QOH_DEFAULTS,
  })
  const balancer = await startLoadBalancer(nodes.map(({ url }) => url))
  const ids = numbers(0, 30)
  for (const id of ids) await nodes[id % 3].subscribe(describe(id, variously(topic, id)))
  const feed = await startFeed(kafka, topic)
  await settled(nodes[0], [10, 10, 10])

  const caller = keepCalling(balancer.url, describe('visitor'))
  for (const node of nodes) {
    expect(await node.stop()).toBe(0)
    await node.start()
    const made = caller.calls()
    await until(() => caller.calls() >= made + 6, { timeoutMs: 90_000 })
  }
  expect(await caller.stop()).toEqual([])
  const listed = await settled(nodes[0], [10, 10, 10])
  expect(await allHave(endpoint, ids, feed.count())).toEqual(ids.map(() => 0))

  const [survivor, victim] = nodes
  const orphans = listed.filter(({ status }) => status.nodes.includes(idOf(victim))).map(({ id }) => id)
  expect(orphans).toHaveLength(10)
  const killedAt = performance.now()
  await victim.kill()
  const unsent = feed.count() + 1
  const repeats = await allHave(endpoint, ids, unsent + 3)
  // What the victim had sent arrives at once, and no other node starts before its leases have run out.
  const resumedAt = orphans.map((id) => requestsFor(endpoint, id).find(({ at }) => at > killedAt + 3000).at)
  const pauseMs = Math.max(...resumedAt) - killedAt
  await annotate(
    `${caller.calls()} calls during the restarts; deliveries resumed ${Math.round(pauseMs)} ms after the kill`,
  )
  expect(pauseMs).toBeLessThan(15_000)
  for (const id of ids) expect(repeats[id]).toBeLessThanOrEqual(orphans.includes(id) ? 3 : 0)
  await allHave(endpoint, ids, await feed.stop())
  await settled(survivor, [15, 15])
  await soon(async () => total(await survivor.metrics(), 'qoh_cluster_nodes')).toBe(2)
}, 300_000)

it('a node that is held past its lease moves no commit back, and stops sending when it goes on', async () => {
  const { kafka, topic, endpoint, nodes, join, describe } = await startCluster(['all'], {
    brokerConfig: { 'session.timeout.ms': 6000 },
  })
  const [held] = nodes
  const documents = [0, 3, 6].map((index) => describe(`${index}`, variously(topic, index)))
  const ids = documents.map(({ id }) => id)
  for (const document of documents) await held.subscribe(document)
  const feed = await startFeed(kafka, topic)
  await allHave(endpoint, ids, 6)

  // It is held with a backlog fetched, and wakes to answers that it could commit.
  const answers = []
  endpoint.handler = () => new Promise((resolve) => answers.push(resolve))
  await until(() => answers.length === 9)
  const backlog = feed.count() + 12
  await until(() => feed.count() > backlog)
  process.kill(held.pid, 'SIGSTOP')
  endpoint.handler = () => 204
  for (const answer of answers) answer(204)
  const other = await join()
  await settled(other, [3])
  await allHave(endpoint, ids, feed.count())

  const groups = documents.map(({ id, group }) =>
    group.messageModel ? `${group.id}/qoh-member/${id}` : group.id,
  )
  const commits = async () =>
    (await Promise.all(groups.map((it) => committedOffsets(kafka, it, topic)))).flat()
  const count = await feed.stop()
  await until(async () => (await commits()).reduce((sum, offset) => sum + offset) === BigInt(3 * count))
  const before = await commits()
  const continuedAt = performance.now()
  process.kill(held.pid, 'SIGCONT')
  const seen = []
  await until(async () => {
    seen.push(await commits())
    const known = await call(held, 'GET', '/cluster/nodes')
    return known.find(({ id }) => id === idOf(held)).consumers === 0
  })
  expect(await held.stop()).toBe(0)
  for (const offsets of [...seen, await commits()]) expect(offsets).toEqual(before)
  expect(endpoint.requests.filter(({ at }) => at > continuedAt + 1000)).toEqual([])
})
