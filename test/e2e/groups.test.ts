import { describe, expect, inject, it } from 'vitest'
import { produce, subscription, uniqueName, until, withAdmin } from '../support/in-test.ts'
import { act, call, caughtUp, numbers, pathOf, soon, sorted, statusReaches } from './calls.ts'
import { LONG_SESSION, startScene } from './scene.ts'

const kafka = inject('kafka')

async function setUp(group = {}, partitions = 3, brokerConfig = {}) {
  const { node, endpoint, topic } = await startScene({ topic: { partitions }, brokerConfig })
  const id = uniqueName('group')
  return {
    node,
    endpoint,
    topic,
    member: (name, parts = {}) =>
      subscription({ id: name, group: { id, ...group }, topic, uri: `${endpoint.url}/${name}`, ...parts }),
    got: (name) =>
      sorted(endpoint.requests.filter(({ url }) => url === `/${name}`).map(({ body }) => `${body}`)),
    described: () => call(node, 'GET', `/broker/groups/${id}`),
    brokerGroups: async () => {
      const { groups } = await withAdmin(kafka, (admin) => admin.listGroups())
      return groups.map(({ groupId }) => groupId).filter((name) => name.startsWith(id))
    },
  }
}

describe('clustering', () => {
  it('gives each message to one of three members', async () => {
    const { node, endpoint, topic, member, got, described } = await setUp({}, 3, LONG_SESSION)
    const members = ['a', 'b', 'c'].map((name) => member(name))
    await Promise.all(members.map((one) => node.subscribe(one)))
    await until(async () =>
      (await described()).members.every(
        ({ state, partitions }) => state === 'running' && partitions.length === 1,
      ),
    )

    await produce(kafka, topic, numbers(0, 300))
    await endpoint.received(300)
    for (const one of members) await caughtUp(node, one)
    expect(sorted(endpoint.bodies())).toEqual(numbers(0, 300))
    expect(['a', 'b', 'c'].map((name) => got(name).length)).toEqual([100, 100, 100])
    await soon(described).toMatchObject({ messageModel: 'CLUSTERING', topics: [topic], lag: 0 })
  })

  it("leaves a paused member's partitions to the others", async () => {
    const { node, endpoint, topic, member, got } = await setUp()
    const [a, b] = [member('a'), member('b')]
    await Promise.all([node.subscribe(a), node.subscribe(b)])
    await act(node, a, 'pause')

    await produce(kafka, topic, numbers(0, 30))
    await endpoint.received(30)
    expect(got('b')).toEqual(numbers(0, 30))
    // While the group rebalances after its leaving, no one holds the partitions, and so it shows them.
    await statusReaches(node, a, { state: 'paused', partitions: [], lag: 0 })
  })

  it('refuses a member that breaks a rule with 409, and changes tags for all in one step', async () => {
    const { node, endpoint, topic, member } = await setUp({}, 1)
    const tagged = (name, tags) => member(name, { topics: [{ name: topic, tags }] })
    const [a, b] = [tagged('a', 'red || blue'), tagged('b', 'blue||red')]
    await Promise.all([node.subscribe(a), node.subscribe(b)])

    const breaches = {
      'topics[0].tags': tagged('c', 'red'),
      'group.messageModel': {
        ...tagged('c', 'red || blue'),
        group: { ...a.group, messageModel: 'BROADCASTING' },
      },
      topics: member('c', { topics: [{ name: 'other', partitions: [{ number: 0 }] }] }),
    }
    for (const [field, document] of Object.entries(breaches)) {
      const answer = await node.api('POST', '/broker/subscription', document)
      expect(answer).toMatchObject({ status: 409, body: { problems: [{ field }] } })
    }
    expect((await node.api('PUT', pathOf(a), tagged('a', 'green'))).status).toBe(409)

    await call(node, 'PUT', pathOf(a, '?applyToGroup=true'), tagged('a', 'green'))
    expect((await call(node, 'GET', pathOf(b))).topics[0].tags).toBe('green')
    await produce(
      kafka,
      topic,
      ['red', 'green'].map((tag) => ({ value: tag, headers: { tag } })),
    )
    await endpoint.received(1)
    expect(endpoint.bodies()).toEqual(['green'])
  })

  it('gives pinned members their own partitions, and refuses pins that overlap', async () => {
    const { node, endpoint, topic, member, got } = await setUp({}, 2)
    const pinned = (name, number) => member(name, { topics: [{ name: topic, partitions: [{ number }] }] })
    await Promise.all([node.subscribe(pinned('a', '0')), node.subscribe(pinned('b', '1'))])
    expect((await node.api('POST', '/broker/subscription', pinned('c', '1'))).status).toBe(409)

    await produce(
      kafka,
      topic,
      [0, 1].map((partition) => ({ partition, value: `${partition}` })),
    )
    await endpoint.received(2)
    expect([got('a'), got('b')]).toEqual([['0'], ['1']])
  })
})

describe('broadcasting', () => {
  const BROADCASTING = { messageModel: 'BROADCASTING' }

  it('gives every message to each of three members', async () => {
    const { node, endpoint, topic, member, got } = await setUp(BROADCASTING)
    await Promise.all(['a', 'b', 'c'].map((name) => node.subscribe(member(name))))
    await produce(kafka, topic, numbers(0, 100))
    await endpoint.received(300)
    for (const name of ['a', 'b', 'c']) expect(got(name)).toEqual(numbers(0, 100))
  })

  it('gives a durable member what it missed, and starts one that is not at the newest', async () => {
    const { node, topic, member, got } = await setUp(BROADCASTING)
    const durable = member('durable')
    const fleeting = member('fleeting', { group: { ...BROADCASTING, durable: false } })
    await Promise.all([node.subscribe(durable), node.subscribe(fleeting)])
    await produce(kafka, topic, ['1'])
    await until(() => got('durable').length === 1 && got('fleeting').length === 1)
    await node.stop()

    await produce(kafka, topic, ['2'])
    await node.start()
    await caughtUp(node, fleeting)
    await produce(kafka, topic, ['3'])
    await until(() => got('durable').length === 3 && got('fleeting').includes('3'))
    expect([got('durable'), got('fleeting')]).toEqual([numbers(1, 4), ['1', '3']])
  })

  it("removes a deleted member's group from the broker", async () => {
    const { node, endpoint, topic, member, brokerGroups } = await setUp(BROADCASTING)
    await Promise.all([node.subscribe(member('a')), node.subscribe(member('b'))])
    await produce(kafka, topic, ['1'])
    await endpoint.received(2)
    expect(await brokerGroups()).toHaveLength(2)

    await node.unsubscribe(member('a'))
    await until(async () => (await brokerGroups()).length === 1)
    expect(await brokerGroups()).toEqual([expect.stringMatching(/\/b$/)])
  })

  it('starts a member afresh that is made again while its old group cannot be deleted yet', async () => {
    const { node, topic, member, got } = await setUp(BROADCASTING, 1)
    const a = member('a')
    await node.subscribe(a)
    await produce(kafka, topic, ['1'])
    await until(() => got('a').length === 1)
    await caughtUp(node, a)
    // The broker counts the killed consumer as a member until its session ends.
    await node.kill()
    await node.start()

    await node.unsubscribe(a)
    await produce(kafka, topic, ['2'])
    await node.subscribe(a)
    await produce(kafka, topic, ['3'])
    await until(() => got('a').includes('3'))
    expect(got('a')).toEqual(['1', '3'])
  })

  it('deletes a member that is not renewed, and keeps one that is, without restarting it', async () => {
    const { node, topic, member, brokerGroups } = await setUp(BROADCASTING)
    const [renewed, left] = [
      member('renewed', { expiresAfterMs: 5000 }),
      member('left', { expiresAfterMs: 6000 }),
    ]
    await Promise.all([node.subscribe(renewed), node.subscribe(left)])
    const memberIds = async () => {
      const names = (await brokerGroups()).filter((name) => name.endsWith('/renewed'))
      const { groups } = await withAdmin(kafka, (admin) => admin.describeGroups(names))
      return groups.flatMap(({ members }) => members.map(({ memberId }) => memberId))
    }
    await produce(kafka, topic, ['1'])
    await statusReaches(node, renewed, { state: 'running' })
    const before = await memberIds()

    await until(
      async () => {
        await call(node, 'PUT', pathOf(renewed), renewed)
        return (await node.api('GET', pathOf(left))).status === 404 && (await brokerGroups()).length === 1
      },
      { everyMs: 200 },
    )
    expect(before).toHaveLength(1)
    expect(await memberIds()).toEqual(before)
  })
})
