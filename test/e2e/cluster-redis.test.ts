import { expect, inject, it } from 'vitest'
import { createAuthority } from '../support/certificates.ts'
import {
  createTopic,
  freePort,
  startEndpoint,
  startQoh,
  startRedis,
  startSentinel,
  subscription,
  total,
  until,
} from '../support/in-test.ts'
import { act, call, numbers, pathOf } from './calls.ts'
import { allHave, requestsFor, settled, startCluster, startFeed } from './cluster-scene.ts'
import { LONG_SESSION } from './scene.ts'

const OUTAGE_MS = 60_000

const joins = (nodes) => nodes.map(({ logs }) => logs.filter(({ msg }) => /partitions/.test(msg)).length)
const placement = (listed) => listed.map(({ id, status }) => [id, status.nodes])
const storeIsUp = (nodes) =>
  Promise.all(nodes.map((node) => until(async () => total(await node.metrics(), 'qoh_store_up') === 1)))

it('delivers through a minute without Redis, and fills the empty one that comes back', async ({
  annotate,
}) => {
  const { kafka, topic, redis, endpoint, nodes, join, describe } = await startCluster(['all', 'all', 'all'])
  const ids = numbers(0, 6)
  for (const id of ids) await nodes[0].subscribe(describe(id))
  const deleted = describe('deleted')
  await nodes[1].subscribe(deleted)
  await nodes[2].unsubscribe(deleted)
  const feed = await startFeed(kafka, topic)
  const before = await settled(nodes[0], [2, 2, 2])
  const joinsBefore = joins(nodes)

  await redis.kill()
  const stoppedAt = performance.now()
  expect((await nodes[1].api('POST', pathOf(before[0], '/pause'))).status).toBe(503)
  expect((await nodes[1].api('GET', '/readyz')).status).toBe(200)
  expect(placement(await call(nodes[2], 'GET', '/broker/subscription'))).toEqual(placement(before))
  await until(() => endpoint.requests.at(-1).at > stoppedAt + OUTAGE_MS, {
    timeoutMs: 2 * OUTAGE_MS,
    everyMs: 500,
  })
  await redis.start()
  await storeIsUp(nodes)

  const fresh = await join('api')
  expect(placement(await settled(fresh, [0, 2, 2, 2]))).toEqual(placement(before))
  expect(await allHave(endpoint, ids, await feed.stop())).toEqual(ids.map(() => 0))
  expect(joins(nodes)).toEqual(joinsBefore)
  expect(requestsFor(endpoint, 'deleted')).toEqual([])
  const gaps = ids.flatMap((id) => {
    const times = requestsFor(endpoint, id).flatMap(({ at }) => (at > stoppedAt ? at : []))
    return times.map((at, index) => at - (times[index - 1] ?? stoppedAt))
  })
  await annotate(`the longest gap between deliveries was ${Math.round(Math.max(...gaps))} ms`)
  // Shorter than a lease, with room for a busy machine.
  expect(Math.max(...gaps)).toBeLessThan(4000)
})

/** Two nodes on these settings, with a subscription each. */
async function pairOn(redis) {
  const kafka = inject('kafka')
  const start = () => startQoh({ brokerConfig: LONG_SESSION, config: { app: { persistence: { redis } } } })
  const [endpoint, topic, ...nodes] = await Promise.all([
    startEndpoint(),
    createTopic(kafka),
    start(),
    start(),
  ])
  const documents = ['a', 'b'].map((id) => subscription({ id, topic, uri: endpoint.url }))
  for (const document of documents) await nodes[0].subscribe(document)
  return { nodes, documents, listed: await settled(nodes[1], [1, 1]) }
}

it('works over TLS with a private authority, as the ACL user of the docs', async () => {
  const authority = createAuthority()
  const [server, client] = [authority.issue(), authority.issue()]
  const port = await freePort()
  const password = 'p@ss/w:rd#'
  const commands = '+@read +@write +@connection +@scripting +@pubsub -@dangerous +info +time'.split(' ')
  await startRedis({
    args: [
      ...['--tls-port', `${port}`, '--tls-ca-cert-file', authority.certFile],
      ...['--tls-cert-file', server.certFile, '--tls-key-file', server.keyFile],
      ...['--user', 'default', 'off', '--user', 'qoh', 'on', `>${password}`, '~qoh:*', '&qoh:*', ...commands],
    ],
  })
  const identity = { certificate: client.certFile, 'certificate-private-key': client.keyFile }
  const redis = { url: `rediss://127.0.0.1:${port}`, username: 'qoh', password }
  const ssl = { ...identity, 'trust-certificate': authority.certFile }
  const { nodes, documents } = await pairOn({ ...redis, ssl })
  for (const document of documents) await nodes[1].unsubscribe(document)
  expect(nodes.map((node) => node.output()).join()).not.toContain(password)

  const refused = (settings) => startQoh({ config: { 'app.persistence.redis': settings } })
  await expect(refused({ ...redis, ssl: identity })).rejects.toThrow(/cannot be used: .*certificate/)
  await expect(refused({ ...redis, ssl, password: 'wrong' })).rejects.toThrow(/cannot be used: WRONGPASS/)
})

it('follows a Sentinel failover, and moves nothing', async () => {
  const guarded = ['--requirepass', 'data', '--masterauth', 'data', '--repl-diskless-sync-delay', '0']
  const master = await startRedis({ args: guarded })
  await startRedis({ args: [...guarded, '--replicaof', '127.0.0.1', `${master.port}`] })
  const sentinel = await startSentinel(master.port, ['requirepass watch', 'sentinel auth-pass main data'])

  const sentinels = {
    master: 'main',
    nodes: [`127.0.0.1:${await freePort()}`, `127.0.0.1:${sentinel.port}`],
    password: 'watch',
  }
  const { nodes, documents, listed } = await pairOn({ password: 'data', sentinel: sentinels })
  const joinsBefore = joins(nodes)
  await master.kill()
  await until(() => sentinel.output().includes('+switch-master'), { timeoutMs: 60_000 })
  await storeIsUp(nodes)
  expect(placement(await settled(nodes[0], [1, 1]))).toEqual(placement(listed))
  expect(joins(nodes)).toEqual(joinsBefore)
  for (const document of documents)
    expect((await act(nodes[1], document, 'pause')).status.state).toBe('paused')

  const lost = { 'app.persistence.redis.sentinel': { ...sentinels, master: 'other' } }
  await expect(startQoh({ config: lost })).rejects.toThrow(/The Redis master "other" cannot be used/)
})
