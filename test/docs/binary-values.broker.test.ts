import { expect, test } from 'vitest'
import { scene } from './terminal.ts'

test('an Avro value passes through as bytes, picked by its tag and key, singly and in a batch', async () => {
  // A schema registry's prefix with the id 7, and then the string "é" and the long -200.
  const avro = Buffer.from('000000000704c3a98f03', 'hex')
  const { node, endpoint, subscribe, publish } = await scene()
  const document = await subscribe(
    { uri: `${endpoint.url}/{key}`, additionalHeaders: { 'Content-Type': 'application/avro' } },
    { tags: 'paid', filter: [{ field: 'key', op: 'eq', value: 'anna' }] },
  )
  const item = (key) => ({ key, headers: { tag: 'paid' }, base64: avro.toString('base64') })
  await publish([item('omar'), item('anna')])
  expect(await endpoint.received(1)).toMatchObject([
    { url: '/anna', headers: { 'content-type': 'application/avro' }, body: avro },
  ])

  const batched = { ...document, subscriptionMethod: { uri: endpoint.url, batch: {} } }
  await node.api('PUT', '/broker/subscription/billing/orders', batched)
  await publish([item('anna')])
  expect(JSON.parse((await endpoint.received(2))[1].body)).toMatchObject([item('anna')])
})
