import type { Method } from '../schema/method.ts'
import type { Backlog } from './backlog.ts'
import type { Entry } from './entry.ts'

type Batch = NonNullable<Method['batch']>

/** How long the next batch should still wait to fill. The backlog has a message ready. */
export function batchWaitMs(
  backlog: Backlog,
  { maxMessages, maxBytes, maxWaitMs }: Batch,
  now: number,
): number {
  if (backlog.count >= maxMessages || backlog.bytes >= maxBytes) return 0
  return (backlog.peek() as Entry).receivedAt + maxWaitMs - now
}

/**
 * Takes the next batch, in offset order. `alone` names the messages that must not share a request. `claim` is asked
 * last, of each message after the first, and a yes takes it.
 */
export function takeBatch(
  backlog: Backlog,
  batch: Batch,
  alone: (entry: Entry) => boolean,
  claim?: (entry: Entry) => boolean,
): Entry[] {
  const first = backlog.take()
  const entries = [first]
  if (alone(first)) return entries

  let limit = first.batchLimit || batch.maxMessages
  let bytes = first.size
  const fits = (entry: Entry | undefined): boolean =>
    entry !== undefined &&
    entries.length < (entry.batchLimit || limit) &&
    entries.length < limit &&
    bytes + entry.size <= batch.maxBytes &&
    // One partition of a dead-letter topic holds the messages of many.
    entry.message.partition === first.message.partition &&
    entry.message.topic === first.message.topic &&
    !alone(entry) &&
    (claim === undefined || claim(entry))

  let sorted = true
  for (let last = first; ; ) {
    let next: Entry
    if (fits(backlog.peekAfter(last))) next = backlog.takeAfter(last)
    else if (fits(backlog.peek())) next = backlog.take()
    else break
    entries.push(next)
    bytes += next.size
    limit = Math.min(limit, next.batchLimit || limit)
    sorted &&= next.offset > last.offset
    last = next
  }
  return sorted ? entries : entries.sort((one, other) => (one.offset < other.offset ? -1 : 1))
}

/** Keeps the first half of a failing batch, and gives the rest. Neither half grows again. */
export function split(entries: Entry[]): Entry[] {
  const half = Math.ceil(entries.length / 2)
  for (const entry of entries) entry.batchLimit = half
  return entries.splice(half)
}

/**
 * The messages of a batch that a 2xx did not settle: those that it lists, and those that must come after
 * one of them. An id that is not in the batch fails it all, since the endpoint meant some message by it.
 */
export function failedOf(entries: readonly Entry[], ids: readonly string[], inOrder: boolean): Set<Entry> {
  const listed = new Set(ids)
  const unmatched = new Set(ids)
  const failed = new Set<Entry>()
  const heldLanes = new Set<unknown>()
  for (const entry of entries) {
    const { id, lane } = entry
    unmatched.delete(id)
    if (!(listed.has(id) || (inOrder && failed.size > 0) || heldLanes.has(lane))) continue
    failed.add(entry)
    if (lane) heldLanes.add(lane)
  }
  return unmatched.size > 0 ? new Set(entries) : failed
}
