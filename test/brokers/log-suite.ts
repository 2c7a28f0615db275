import { describe, expect, test } from 'vitest'
import { choosePartition } from '../../packages/core/src/index.ts'
import { numbers } from '../e2e/calls.ts'
import { uniqueName } from '../support/topics.ts'
import { until } from '../support/until.ts'
import { outgoing, type StartHarness, startRig, valuesOf } from './harness.ts'

/** What a broker that keeps a log of partitions must do, `BrokerAdmin` included. */
export function logSuite(start: StartHarness): void {
  describe('the log', () => {
    test('lists the topics that exist, each with an id of its own', async () => {
      const { harness, admin, topic } = await startRig(start)
      const other = await harness.topic()
      const found = await admin.topics([topic, uniqueName('missing'), other])
      expect(found.map(({ name }) => name).sort()).toEqual([topic, other].sort())
      expect(found[0].partitions).toBe(harness.partitions)
      expect(found[0].id).not.toBe(found[1].id)
      expect(await admin.topics()).toEqual(expect.arrayContaining(found))
    })

    test('puts a key in its partition, and spreads messages without one', async () => {
      const { harness, publisher, topic } = await startRig(start)
      const partitionsOf = (messages) =>
        Promise.all(messages.map(async (it) => (await publisher.publish(topic, it)).partition))
      const keyed = numbers(0, 30).map((key) => outgoing('', { key: Buffer.from(key) }))
      expect(await partitionsOf(keyed)).toEqual(
        keyed.map((it) => choosePartition(topic, it, harness.partitions, 0)),
      )
      expect(new Set(await partitionsOf(keyed.map(() => outgoing('')))).size).toBe(harness.partitions)
    })

    test('finds offsets at the start, at the end and by time, in the order asked', async () => {
      const { admin, fill, first, topic } = await startRig(start)
      const times = []
      for (const value of numbers(0, 5)) {
        const last = Date.now()
        times.push(await until(() => Date.now() > last && Date.now(), { everyMs: 1 }))
        await fill([value, value])
      }
      const offsets = async (at) =>
        (await admin.offsetsAt([{ topic, partition: 1 }, first], at)).map(({ offset }) => offset)
      expect(
        await Promise.all(['earliest', 'latest', 0, ...times, Date.now() + 60_000].map(offsets)),
      ).toEqual([0n, 10n, 0n, 0n, 2n, 4n, 6n, 8n, 10n].map((offset) => [0n, offset]))
    })

    test('reads a span across fetches, and no further than the end', async () => {
      const { fill, stored } = await startRig(start)
      const values = numbers(0, 3000).map((number) => number.padEnd(1000))
      await fill(values)
      expect(valuesOf(await stored(7n, 2500n))).toEqual(values.slice(7, 2500))
      expect(valuesOf(await stored(2998n))).toEqual(values.slice(2998))
    })

    test('keeps a commit exactly, resumes there, and deletes it with its empty group', async () => {
      const { harness, admin, fill, first, consume } = await startRig(start)
      const group = uniqueName('группа/')
      await fill(numbers(0, 5))
      const one = consume({ group })
      await one.received(5)
      const commit = { ...first, offset: 3n, metadata: 'opaque;'.repeat(500) }
      await one.source.commit([commit])
      await expect(admin.deleteGroup(group)).rejects.toThrow(group)
      await one.source.close()
      expect(await admin.commits(group)).toEqual([commit])

      const next = consume({ group })
      await next.holds(harness.partitions)
      expect(next.held.flatMap(({ committed }) => committed ?? [])).toMatchObject([commit])
      expect(valuesOf(await next.received(2))).toEqual(['3', '4'])
      await next.source.close()
      await admin.deleteGroup(group)
      await admin.deleteGroup(group)
      expect(await admin.commits(group)).toEqual([])
    })

    test('is read from its oldest message when the commit is past its end', async () => {
      const { harness, fill, first, consume } = await startRig(start)
      const group = uniqueName('group')
      const one = consume({ group })
      await one.holds(harness.partitions)
      await one.source.commit([{ ...first, offset: 100n, metadata: '' }])
      await one.source.close()
      await fill(['a', 'b'])
      expect(valuesOf(await consume({ group }).received(2))).toEqual(['a', 'b'])
    })
  })
}
