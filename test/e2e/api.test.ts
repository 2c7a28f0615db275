import { mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, inject, it } from 'vitest'
import {
  createTopic,
  freePort,
  gate,
  produce,
  run,
  scratchFolder,
  startEndpoint,
  startQoh,
  subscription,
  total,
  until,
} from '../support/in-test.ts'
import { QOH_BIN } from '../support/qoh.ts'
import { call, caughtUp, numbers, pathOf, soon, statusReaches } from './calls.ts'

const kafka = inject('kafka')

describe('the API', () => {
  it('subscribes, lists and unsubscribes as 0.1.3 did', async () => {
    const [node, endpoint, topic] = await Promise.all([startQoh(), startEndpoint(), createTopic(kafka)])
    const document = subscription({
      topic,
      uri: endpoint.url,
      method: { charset: null },
      group: { name: null },
    })
    await produce(kafka, topic, ['before'])

    const subscribed = await node.subscribe(document)
    await produce(kafka, topic, ['after'])
    expect(subscribed).toMatchObject({ group: { name: 'NO_NAME' }, subscriptionMethod: { method: 'POST' } })
    await caughtUp(node, document)
    expect(endpoint.bodies()).toEqual(['after'])
    await soon(() => call(node, 'GET', '/broker/subscription')).toEqual([
      {
        ...subscribed,
        status: {
          state: 'running',
          reason: null,
          nodes: [expect.stringMatching(`:${new URL(node.url).port}$`)],
          lag: 0,
          partitions: [
            { topic, partition: 0, committed: '2', lag: 0, inFlight: 0, limitedBy: null, oldest: null },
          ],
          redrives: [],
          traffic: expect.objectContaining({ consumers: 1 }),
        },
      },
    ])

    expect((await node.api('POST', '/broker/subscription', document)).status).toBe(400)
    expect(await call(node, 'POST', '/broker/unsubscribe', document)).toEqual(subscribed)
    expect((await node.api('POST', '/broker/unsubscribe', document)).status).toBe(404)
    expect(await call(node, 'GET', '/broker/subscription')).toEqual([])
  })

  it('names the field that the broker or the sink refuses, and stores nothing', async () => {
    const node = await startQoh()
    const uri = 'http://127.0.0.1:9/'
    const faults = {
      broker: { topic: 't', uri, broker: 'kafka' },
      'topics[0].name': { topic: 'no spaces', uri },
      'subscriptionMethod.uri': { topic: 't', uri: 'ftp://127.0.0.1/' },
      'subscriptionMethod.charset': { topic: 't', uri, method: { charset: 'runes' } },
      'subscriptionMethod.deadLetterTopic': { topic: 't', uri, method: { deadLetterTopic: 'a/b' } },
    }
    for (const [field, parts] of Object.entries(faults)) {
      const { status, body } = await node.api('POST', '/broker/subscription', subscription(parts))
      expect({ status, body }).toMatchObject({ status: 400, body: { problems: [{ field }] } })
    }
    expect(readdirSync(join(node.directory, 'qoh')).filter((name) => !name.startsWith('owner.'))).toEqual([])
  })

  it('delivers with the stored secrets after a masked document is saved back', async () => {
    const [node, endpoint, topic] = await Promise.all([startQoh(), startEndpoint(), createTopic(kafka)])
    const path = '/hook/marker-0123456789abcdef?key=marker'
    const method = { additionalHeaders: { 'X-Key': 'marker' } }
    const document = subscription({ topic, uri: endpoint.url + path, method })
    await node.subscribe(document)

    const read = await call(node, 'GET', pathOf(document))
    const saved = await call(node, 'PUT', pathOf(document), { ...read, instances: 2 })
    await produce(kafka, topic, ['one'])

    expect((await endpoint.received(1))[0]).toMatchObject({ url: path, headers: { 'x-key': 'marker' } })
    expect(JSON.stringify([read, saved, await node.metrics(), node.logs])).not.toContain('marker')
  })

  it("counts deliveries in its metrics, and drops a deleted subscription's series", async () => {
    const [node, endpoint, topic] = await Promise.all([startQoh(), startEndpoint(), createTopic(kafka)])
    const document = subscription({ topic, uri: endpoint.url })
    const labels = { broker: 'Kafka', group: document.group.id, subscription: document.id }
    await node.subscribe(document)
    await produce(kafka, topic, numbers(0, 20))
    await endpoint.received(20)
    await caughtUp(node, document)

    const samples = await node.metrics()
    expect(total(samples, 'qoh_messages_total', { ...labels, topic, outcome: 'delivered' })).toBe(20)
    expect(total(samples, 'qoh_attempts_total', { ...labels, result: '2xx' })).toBe(20)
    expect(total(samples, 'qoh_dt_seconds_bucket', { ...labels, le: '+Inf' })).toBe(20)
    expect(total(samples, 'qoh_dt0_seconds_count', labels)).toBe(20)
    expect(total(samples, 'qoh_consumer_state', { ...labels, state: 'running' })).toBe(1)
    expect(total(samples, 'process_resident_memory_bytes')).toBeGreaterThan(0)

    await node.unsubscribe(document)
    expect((await node.metrics()).filter(({ labels }) => labels.subscription)).toEqual([])
  })

  it('serves its docs from the bundle', async () => {
    const node = await startQoh()
    expect((await node.api('GET', '/docs')).body).toContain('swagger-ui')
    expect((await node.api('GET', '/docs/static/swagger-ui-bundle.js')).status).toBe(200)
    expect((await node.api('GET', '/docs/json')).body).toHaveProperty([
      'paths',
      '/broker/subscription',
      'post',
    ])
  })

  it('answers 503 with the cause while the broker is away, and still lists promptly', async () => {
    const node = await startQoh({ kafka: `127.0.0.1:${await freePort()}` })
    const uri = 'http://127.0.0.1:9/'
    const refused = await node.api('POST', '/broker/subscription', subscription({ topic: 't', uri }))
    expect(refused).toMatchObject({
      status: 503,
      body: { details: expect.stringMatching(/Kafka.*refused/i) },
    })

    const needsNoStart = subscription({
      topic: 't',
      uri,
      group: { messageModel: 'BROADCASTING', durable: false },
    })
    await node.subscribe(needsNoStart)
    await statusReaches(node, needsNoStart, { state: 'stalled', reason: expect.stringMatching(/refused/) })
    const start = performance.now()
    await node.metrics()
    expect(performance.now() - start).toBeLessThan(4000)
  })
})

describe('qoh serve', () => {
  async function stopping() {
    const held = gate()
    const [node, topic] = await Promise.all([startQoh(), createTopic(kafka)])
    const endpoint = await startEndpoint(() => held.opened)
    const document = subscription({ topic, uri: endpoint.url })
    await node.subscribe(document)
    await produce(kafka, topic, ['one'])
    await endpoint.received(1)
    const exit = node.stop()
    await until(async () => (await node.api('GET', '/readyz')).status === 503)
    return { node, endpoint, document, held, exit }
  }

  it('fails /readyz at SIGTERM, drains, and exits with 0', async () => {
    const { node, endpoint, document, held, exit } = await stopping()
    expect((await node.api('GET', '/healthz')).status).toBe(200)
    expect((await node.api('POST', pathOf(document, '/pause'))).status).toBe(503)
    held.open()
    expect(await exit).toBe(0)

    await node.start()
    await caughtUp(node, document)
    expect(endpoint.bodies()).toEqual(['one'])
  })

  it('exits at once at a second signal', async () => {
    const { node } = await stopping()
    expect(await node.stop()).toBe(143)
  })

  it('exits with 1 and one line, having changed nothing, when it cannot start', async () => {
    const folder = scratchFolder('serve')
    const taken = await startEndpoint()
    const serve = (port, app, broker = { 'bootstrap.servers': kafka }) => {
      const brokers = [{ name: 'Kafka', origin: 'kafka', config: broker }]
      writeFileSync(
        join(folder, 'application.yml'),
        JSON.stringify({ server: { port }, app: { brokers, ...app } }),
      )
      return run(process.execPath, [QOH_BIN, 'serve'], { cwd: folder }).catch(({ message }) => message)
    }
    const port = await freePort()
    const failure = (line) => new RegExp(`ended with 1\nqoh: .*${line}.*\n$`)
    mkdirSync(join(folder, 'blocked'))
    writeFileSync(join(folder, 'blocked/qoh'), '')

    expect(await serve(taken.port, {})).toMatch(failure(`${taken.port} is in use`))
    expect(await serve(port, {}, {})).toMatch(failure('app.brokers\\[0\\].*bootstrap.servers'))
    expect(await serve(port, { 'persistence.file.storageDirectory': 'blocked' })).toMatch(
      failure('cannot be written'),
    )
    const url = `redis://:marker@127.0.0.1:${await freePort()}`
    expect(await serve(port, { 'persistence.redis.url': url })).toMatch(
      failure('Redis at 127.0.0.1.*ECONNREFUSED'),
    )
    expect(readdirSync(folder).sort()).toEqual(['application.yml', 'blocked'])
  })
})
