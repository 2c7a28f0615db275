import { expect, onTestFinished, test, vi } from 'vitest'
import { startEndpoint } from '../../../../test/support/endpoint.ts'
import { publish } from './publish.ts'
import { status } from './status.ts'

/** A node that gives these answers in turn, and what is printed meanwhile. */
async function nodeAnswering(...answers) {
  const node = await startEndpoint((_, response) => {
    response.end(JSON.stringify({ success: true, data: answers.shift() }))
  })
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true)
  onTestFinished(() => {
    write.mockRestore()
    return node.stop()
  })
  return { node, options: { url: node.url, timeout: 30 }, printed: () => write.mock.calls.join('') }
}

function listed(parts) {
  const traffic = { consumers: 1, messages: {} }
  const idle = { state: 'running', reason: null, nodes: [], lag: 0, partitions: [], redrives: [], traffic }
  return { id: 'a', group: { id: 'g' }, status: { ...idle, ...parts } }
}

test('--until-drained waits for a subscription that is starting', async () => {
  const { node, options } = await nodeAnswering(listed({ state: 'starting' }), listed({}))
  await status('a', { ...options, group: 'g', untilDrained: true, interval: 0 })
  expect(node.requests).toHaveLength(2)
})

test('a message without a time is given no age', async () => {
  const oldest = { offset: '7', timestamp: -1, attempts: 2, lastAnswer: 'HTTP 500' }
  const partition = { topic: 't', partition: 0, committed: '7', lag: 1, inFlight: 0, limitedBy: null, oldest }
  const { options, printed } = await nodeAnswering(listed({ partitions: [partition] }))
  await status('a', { ...options, group: 'g', interval: 1 })
  expect(printed()).toContain('offset 7, 2 attempts: HTTP 500')
})

test('a publish names no place where the broker gives no offset', async () => {
  const opening = [[], []]
  const { options, printed } = await nodeAnswering([{ name: 'rabbit' }], ...opening, [
    { partition: 0, offset: null },
  ])
  await publish('t', undefined, { ...options, message: 'x', skip: 0, retryFor: 1 })
  expect(printed()).toBe('Published 1 message to t\n')
})
