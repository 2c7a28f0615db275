import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { loadBroker } from '../../packages/runtime/src/registry.ts'
import { act, call, caughtUp, numbers, pathOf, sorted, statusOf, statusReaches } from '../e2e/calls.ts'
import { createAuthority } from '../support/certificates.ts'
import { freePort, gate, scratchFolder, uniqueName, until } from '../support/in-test.ts'
import { startRabbit } from '../support/rabbitmq.ts'
import { BROKER, startBrokerScene, startNodeOn } from './broker-scene.ts'

const PASSWORD = 'pä/ss@w,rd#1'
const MAX_MESSAGE_BYTES = 100_000
const authority = createAuthority()
let rabbit
let node
let tlsPort

beforeAll(async () => {
  const own = authority.issue()
  const definitions = join(scratchFolder(), 'definitions.json')
  const user = (name, password) => ({ name, password, tags: '' })
  const may = (user, vhost, what = '.*') => ({ user, vhost, configure: what, write: what, read: '.*' })
  writeFileSync(
    definitions,
    JSON.stringify({
      vhosts: [{ name: '/' }, { name: 'shop' }],
      users: [user('guest', 'guest'), user('till', PASSWORD), user('reader', PASSWORD)],
      permissions: [may('guest', '/'), may('till', 'shop'), may('reader', '/', '^qoh\\.')],
    }),
  )
  tlsPort = await freePort()
  rabbit = await startRabbit({
    settings: {
      load_definitions: definitions,
      max_message_size: MAX_MESSAGE_BYTES,
      'listeners.ssl.1': `127.0.0.1:${tlsPort}`,
      'ssl_options.cacertfile': authority.certFile,
      'ssl_options.certfile': own.certFile,
      'ssl_options.keyfile': own.keyFile,
      'ssl_options.verify': 'verify_peer',
      'ssl_options.fail_if_no_peer_cert': true,
    },
    advanced: '{channel_tick_interval, 200}',
  })
  node = await startNodeOn('rabbitmq', { url: rabbit.url })
})
afterAll(async () => {
  await node?.remove()
  await rabbit?.stop()
})

const scene = (context, on = node) => startBrokerScene(context, on, { createTopic: rabbit.createExchange })
const publishOne = (topic, body = 'x', headers = {}, on = node) =>
  on.api('POST', `/broker/publish/${BROKER}/${encodeURIComponent(topic)}`, body, headers)
const failure = (status, words) => ({ status, body: { details: expect.stringMatching(words) } })
const send = (exchange, key, body, options = {}) =>
  rabbit.withChannel(async (channel) => {
    channel.publish(exchange, key, Buffer.from(body), options)
    await channel.close()
  })
async function nodeWith(context, config) {
  const other = await startNodeOn('rabbitmq', config)
  context.onTestFinished(() => other.remove())
  return other
}
async function adminWith(config) {
  const admin = (await loadBroker({ name: 'x', origin: 'rabbitmq', config })).value.admin()
  onTestFinished(() => admin.close())
  return admin
}

describe('what a team already has', () => {
  test('an exchange of any type is read whole, or by routing key', async (context) => {
    const { endpoint, topic, subscribe, describe } = await scene(context)
    for (const type of ['fanout', 'headers', 'direct']) await rabbit.createExchange(`${topic}-${type}`, type)
    const names = [`${topic}/eu.*`, `${topic}-fanout`, `${topic}-headers`, `${topic}-direct/eu.paid`]
    const document = await subscribe('', { topics: names.map((name) => ({ name })) })
    for (const name of names)
      for (const key of ['us.paid', 'eu.paid']) await send(name.split('/')[0], key, key)
    await endpoint.received(6)
    await caughtUp(node, document)
    const keysOf = (name) =>
      endpoint.requests
        .filter((it) => it.headers['qoh-topic'] === name)
        .map((it) => it.headers['qoh-message-key'])
    expect(names.map(keysOf)).toEqual([
      ['eu.paid'],
      ['us.paid', 'eu.paid'],
      ['us.paid', 'eu.paid'],
      ['eu.paid'],
    ])
    expect(
      await node.api('POST', '/broker/subscription', describe('', { topic: `${topic}-direct` })),
    ).toMatchObject(failure(503, /direct exchange, so the topic must name a routing key/))
  })

  test('a queue is read from its oldest message, published to, and named when it is deleted', async (context) => {
    const { endpoint, topic, subscribe } = await scene(context)
    await rabbit.withChannel((channel) =>
      channel.assertQueue(topic, { arguments: { 'x-queue-type': 'quorum' } }),
    )
    expect(await publishOne(`/${topic}`, 'before')).toMatchObject({ status: 200 })
    const document = await subscribe('', { topic: `/${topic}`, startFrom: 'earliest' })
    await send('', topic, 'after')
    await endpoint.received(2)
    expect(endpoint.bodies()).toEqual(['before', 'after'])
    await rabbit.withChannel((channel) => channel.deleteQueue(topic))
    await statusReaches(node, document, { state: 'stalled', reason: `topic /${topic} does not exist` })
  })

  test('a stream is refused as a queue, and binary message ids never share a key', async (context) => {
    const { endpoint, topic, describe, subscribe } = await scene(context)
    await rabbit.withChannel((channel) =>
      channel.assertQueue(topic, { arguments: { 'x-queue-type': 'stream' } }),
    )
    expect(
      await node.api('POST', '/broker/subscription', describe('', { topic: `/${topic}` })),
    ).toMatchObject(failure(503, /is a stream/))
    await subscribe('')
    // What any byte that is not UTF-8 is read as.
    for (const body of ['a', 'b']) await send(topic, '', body, { messageId: '\ufffd' })
    const [one, other] = await endpoint.received(2)
    expect(one.headers['idempotency-key']).not.toBe(other.headers['idempotency-key'])
  })

  test('an exchange that is made later, or made again, is bound', async (context) => {
    const { endpoint, describe } = await scene(context)
    const topic = uniqueName('later')
    const document = describe('', { topic })
    await node.subscribe(document)
    await statusReaches(node, document, { state: 'stalled', reason: `topic ${topic} does not exist` })
    for (const count of [1, 2]) {
      await rabbit.withChannel(async (channel) => {
        await channel.deleteExchange(topic)
        await channel.assertExchange(topic, 'fanout')
      })
      await until(async () => (await publishOne(topic)).status === 200, { everyMs: 200 })
      await endpoint.received(count)
    }
  })

  test('properties become headers, and only message_id makes two messages one', async (context) => {
    const { endpoint, topic, subscribe } = await scene(context)
    await subscribe('')
    const properties = { contentType: 'application/json', correlationId: 'c', timestamp: 1_700_000_000 }
    const headers = { count: 7, list: ['a', 'b'], table: { a: true } }
    await send(topic, '', '1', { ...properties, headers, messageId: 'payment-1' })
    for (const options of [{ messageId: 'payment-1' }, {}, {}]) await send(topic, '', '1', options)
    const requests = await endpoint.received(4)
    expect(requests[0].headers).toMatchObject({
      'content-type': 'application/json',
      'qoh-timestamp': '1700000000000',
      'qoh-header-correlation-id': 'c',
      'qoh-header-message-id': 'payment-1',
      'qoh-header-count': '7',
      'qoh-header-list': 'a, b',
      'qoh-header-table': '{"a":true}',
    })
    const keys = requests.map((request) => request.headers['idempotency-key'])
    expect(keys.map((key) => keys.indexOf(key))).toEqual([0, 0, 2, 3])
  })
})

describe('groups', () => {
  test('what RabbitMQ cannot do is refused by name', async (context) => {
    const { topic, describe } = await scene(context)
    const broadcast = { messageModel: 'BROADCASTING' }
    for (const [field, parts] of [
      ['startFrom', { startFrom: 'earliest' }],
      ['startFrom', { topic: '/jobs', startFrom: 'latest' }],
      ['topics[0].name', { topic: '/jobs', group: broadcast }],
      ['topics[0].name', { topic: 'é'.repeat(128) }],
      ['instances', { instances: 2, group: { ...broadcast, durable: false } }],
      ['subscriptionMethod.deadLetterTopic', { method: { deadLetterTopic: '/dead' } }],
      ['subscriptionMethod.deadLetterTopic', { method: { deadLetterTopic: `${topic}/dead` } }],
    ]) {
      const answer = await node.api('POST', '/broker/subscription', describe('', parts))
      expect(answer).toMatchObject({ status: 400, body: { problems: [{ field }] } })
    }
  })

  test('groups with long names that look alike get a queue each, here a quorum queue', async (context) => {
    const quorum = await nodeWith(context, { url: rabbit.url, 'queue.type': 'quorum' })
    const { endpoint, subscribe, publish, sentTo } = await scene(context, quorum)
    for (const last of 'äö')
      await subscribe(`${last === 'ä'}`, { group: { id: `${'ü /'.repeat(80)}${last}` } })
    await publish(numbers(0, 10))
    await endpoint.received(20)
    expect([sentTo('true'), sentTo('false')]).toEqual([numbers(0, 10), numbers(0, 10)])
  })

  test("a broadcast member's queue goes with it", async (context) => {
    const { topic, subscribe } = await scene(context)
    const document = await subscribe('', { group: { messageModel: 'BROADCASTING' } })
    expect(await publishOne(topic)).toMatchObject({ status: 200 })
    await node.unsubscribe(document)
    await until(async () => (await publishOne(topic)).status === 404, { everyMs: 100 })
  })

  test('the dead letters of one message have ids of their own, and a redrive has the first key', async (context) => {
    const { node, endpoint, topic, subscribe } = await scene(context)
    const sentTo = (path) =>
      endpoint.requests.filter(({ url }) => url === `/${path}`).map(({ headers }) => headers)
    const deadLetterTopic = (await scene(context)).topic
    await subscribe('reader', { topic: deadLetterTopic })
    endpoint.handler = ({ url, headers }) => (url === '/reader' || headers['qoh-redrive'] ? 204 : 400)
    const method = { giveUpOn: [400], deadLetterTopic }
    const [one] = [await subscribe('one', { method }), await subscribe('other', { method })]
    await send(topic, '', 'a', { messageId: 'payment-1' })
    await until(() => sentTo('reader').length === 2)
    const [first, second] = sentTo('reader')
    expect(first['idempotency-key']).not.toBe(second['idempotency-key'])
    expect(first['qoh-header-message-id']).toBe('payment-1')

    await until(async () => (await call(node, 'GET', pathOf(one, '/dead-letters'))).length === 1)
    await act(node, one, 'redrive', {})
    await until(() => sentTo('one').length === 2)
    const [tried, redriven] = sentTo('one')
    expect(redriven).toMatchObject({
      'idempotency-key': tried['idempotency-key'],
      'qoh-header-message-id': 'payment-1',
    })
  })

  test('lag counts what every member holds', async (context) => {
    const { endpoint, subscribe, publish } = await scene(context)
    const held = gate()
    endpoint.handler = () => held.opened
    const group = { id: uniqueName('group') }
    const [one] = [await subscribe('one', { group }), await subscribe('other', { group, instances: 2 })]
    await publish(numbers(0, 100))
    await endpoint.received(3)
    await statusReaches(node, one, { lag: 100 })
    held.open()
    await caughtUp(node, one)
  })

  test('the prefetch grows to get past a key that is stuck', async (context) => {
    const { endpoint, subscribe, publish } = await scene(context)
    const held = gate()
    endpoint.handler = ({ body }) => (`${body}` === '0' ? held.opened : 204)
    const document = await subscribe('', { config: { concurrencyFactor: 2, ordering: 'key' } })
    await publish([...numbers(0, 200).map((text) => ({ text, key: 'stuck' })), { text: 'free', key: 'free' }])
    await endpoint.received(2)
    held.open()
    await endpoint.received(201)
    await caughtUp(node, document)
    expect(endpoint.bodies()).toEqual(['0', 'free', ...numbers(1, 200)])
  })
})

describe('publishing', () => {
  test('a message that is not kept is not answered with 200', async (context) => {
    const { topic, publish } = await scene(context)
    expect(await publishOne(topic)).toMatchObject(failure(404, /no queue is bound/))
    expect(await publishOne(`${topic}-not`)).toMatchObject(failure(404, /no exchange/))
    expect(await publishOne(`/${topic}`)).toMatchObject(failure(404, /there is no queue/))
    await rabbit.withChannel(async (channel) => {
      await channel.assertQueue(topic, { maxLength: 1, overflow: 'reject-publish' })
      await channel.bindQueue(topic, topic, '#')
    })
    expect(await publishOne(topic, 'x'.repeat(MAX_MESSAGE_BYTES + 1))).toMatchObject({ status: 413 })
    await publish(['fits'])
    expect(await publishOne(topic)).toMatchObject(failure(503, /it is full/))
    const { properties } = await rabbit.withChannel((channel) => channel.get(topic))
    expect(properties).toMatchObject({ deliveryMode: 2, messageId: expect.any(String) })
  })

  test('an alarm gives 503 with its cause, while deliveries go on', async (context) => {
    const { endpoint, topic, subscribe, publish } = await scene(context)
    const document = await subscribe('')
    await act(node, document, 'pause')
    await publish(['waiting'])
    await rabbit.control('set_vm_memory_high_watermark', '0.000001')
    try {
      await until(async () => (await publishOne(topic)).status === 503, { everyMs: 100 })
      expect(await publishOne(topic)).toMatchObject(failure(503, /127\.0\.0\.1.*has an alarm.*memory/))
      await act(node, document, 'resume')
      await until(() => endpoint.bodies().includes('waiting'))
    } finally {
      await rabbit.control('set_vm_memory_high_watermark', '0.6')
    }
    await until(async () => (await publishOne(topic, 'after')).status === 200, { everyMs: 100 })
    await until(() => endpoint.bodies().includes('after'))
  })
})

describe('dead letters', () => {
  test('any key, value and headers come through a queue, a dead letter and a redrive unchanged', async (context) => {
    const { endpoint, topic, subscribe } = await scene(context)
    endpoint.handler = ({ headers }) => (headers['qoh-redrive'] ? 204 : 422)
    const document = await subscribe('', {
      method: { giveUpOn: [422], deadLetterTopic: `${topic}-dead/all` },
    })
    const publisher = (
      await loadBroker({ origin: 'rabbitmq', config: { url: rabbit.url } })
    ).value.publisher()
    context.onTestFinished(() => publisher.close())
    const headers = [
      ['twice', 'a'],
      ['twice', 'b'],
      ['none', null],
      ['bytes', '\xff'],
      ['CC', 'q'],
      ['type', 't'],
    ].map(([name, text]) => ({ name, value: text && Buffer.from(text, 'latin1') }))
    await publisher.publish(topic, { key: Buffer.from([0xff, 0]), value: null, headers })
    await publisher.publish(topic, { key: null, value: Buffer.alloc(0), headers: [] })
    await until(async () => (await call(node, 'GET', pathOf(document, '/dead-letters'))).length === 2)
    await act(node, document, 'redrive', {})
    const shown = (await endpoint.received(4)).map(({ headers }) =>
      Object.fromEntries(
        Object.entries(headers).filter(([name]) => /^qoh-(header|message-key|tomb)/.test(name)),
      ),
    )
    const odd = {
      'qoh-message-key': '%FF%00',
      'qoh-tombstone': 'true',
      'qoh-header-twice': 'a, b',
      'qoh-header-none': '',
      'qoh-header-bytes': '%FF',
      'qoh-header-cc': 'q',
      'qoh-header-type': 't',
    }
    const plain = { 'qoh-message-key': '' }
    expect(shown).toEqual([odd, plain, odd, plain])
  })

  test('a long redrive goes on where it was after kill -9', async (context) => {
    const apart = await nodeWith(context, { url: rabbit.url })
    const { endpoint, topic, subscribe, publish } = await scene(context, apart)
    const [count, concurrencyFactor] = [600, 200]
    endpoint.handler = () => 422
    const method = { giveUpOn: [422], deadLetterTopic: `${topic}-dead` }
    const document = await subscribe('', { method, config: { concurrencyFactor } })
    await publish(numbers(0, count))
    await endpoint.received(count)
    await caughtUp(apart, document)
    let seen = 0
    const killed = new Promise((resolve) => {
      endpoint.handler = () => {
        if (++seen === 450) resolve(apart.kill())
        return 204
      }
    })
    expect(await act(apart, document, 'redrive', {})).toEqual({ count })
    await killed
    await apart.start()
    await caughtUp(apart, document)
    const again = endpoint.bodies().slice(count)
    expect(sorted([...new Set(again)])).toEqual(numbers(0, count))
    expect(again.length).toBeLessThanOrEqual(count + concurrencyFactor)
  })
})

describe('credentials and TLS', () => {
  const client = authority.issue({ name: 'till' })
  const secure = (userInfo = `till:${encodeURIComponent(PASSWORD)}`, vhost = 'shop') => ({
    url: `amqps://${userInfo}@127.0.0.1:${tlsPort}/${vhost}`,
    'tls.ca': authority.certFile,
    'tls.cert': client.cert,
    'tls.key': client.keyFile,
  })

  test('a node delivers over mutual TLS, with a password, from the first address that answers', async (context) => {
    const config = secure()
    const url = [`amqps://127.0.0.1:${await freePort()}/shop`, `amqps://127.0.0.1:${tlsPort}/shop`]
    const own = await nodeWith(context, { ...config, url, username: 'till', password: PASSWORD })
    const { endpoint, subscribe, publish } = await startBrokerScene(context, own)
    await subscribe('', { topic: 'amq.topic' })
    await publish(['secret'], 'amq.topic')
    await endpoint.received(1)
    expect(own.output()).not.toContain(PASSWORD)
    expect(await (await adminWith(config)).topics(['amq.topic'])).toHaveLength(1)
  })

  test('a connection that is refused says why, without the credentials', async () => {
    for (const [config, why] of [
      [secure('till:wrong-secret'), /Login was refused/],
      [secure(undefined, 'other'), /virtual host does not exist, or is closed/],
      [{ ...secure(), 'tls.ca': createAuthority('Other').cert }, /certificate/],
      [{ ...secure(), 'tls.cert': '', 'tls.key': '' }, /cannot connect/],
      [{ ...secure(), mechanism: 'external' }, /EXTERNAL is not provided/],
    ]) {
      const { message } = await (await adminWith(config)).topics([]).catch((error) => error)
      expect(message).toMatch(why)
      expect(message).not.toMatch(/till|secret|w,rd|w%2Crd/)
    }
  })

  test('a user who may only read an exchange can subscribe, and is told that it cannot publish', async (context) => {
    const own = await nodeWith(context, { url: rabbit.url, username: 'reader', password: PASSWORD })
    const { endpoint, topic, subscribe } = await scene(context, own)
    await subscribe('')
    await send(topic, '', 'x')
    await endpoint.received(1)
    expect(await publishOne(topic, 'x', {}, own)).toMatchObject(failure(403, /refused for this user/))
  })

  test.each([
    ['url', {}],
    ['url', { url: 'http://localhost' }],
    ['url', { url: 'amqp://till:123/secret@localhost' }],
    ['heartbeat', { url: 'amqp://localhost?heartbeat=0' }],
    ['queue.type', { url: 'amqp://localhost', 'queue.type': 'secret' }],
    ['pasword', { url: 'amqp://localhost', pasword: 'secret' }],
    ['tls.ca', { url: 'amqp://localhost', 'tls.ca': authority.cert }],
    ['tls.ca', { url: 'amqps://localhost', 'tls.ca': 'secret' }],
    ['tls.key', { url: 'amqps://localhost', 'tls.cert': client.cert, 'tls.key': authority.key }],
  ])('a bad %s is named, and not quoted (%#)', async (key, config) => {
    const { problems } = await loadBroker({ origin: 'rabbitmq', config })
    expect(problems).toEqual([{ path: ['config', key], message: expect.not.stringContaining('secret') }])
  })
})

// It comes last, since the limit holds for every later channel.
test('past consumer_timeout the message comes again under its key, and the rest follow', async (context) => {
  const { endpoint, topic, subscribe, publish } = await scene(context)
  await rabbit.control('eval', 'application:set_env(rabbit, consumer_timeout, 2000).')
  await rabbit.withChannel((channel) => channel.assertQueue(topic))
  const held = gate()
  endpoint.handler = () => held.opened
  const document = await subscribe('', { topic: `/${topic}` })
  await publish(numbers(0, 3), `%2F${topic}`)
  const [first, second] = await endpoint.received(2)
  held.open()
  expect(second.headers['idempotency-key']).toBe(first.headers['idempotency-key'])
  await until(() => endpoint.bodies().includes('2'))
  await caughtUp(node, document)
  expect([...new Set(endpoint.bodies())]).toEqual(numbers(0, 3))
  expect(node.output()).toMatch(/acknowledgement.*timed out/)
  expect(await statusOf(node, document)).toMatchObject({ reason: null })
})
