// Judges a history against the guarantees. It shares no code with qoh.
import type { Commit, Event, Fault, Place, Published, Setup } from '../history.ts'
import { growthOf, type Levels, levelsOf } from './growth.ts'
import { Messages } from './messages.ts'
import { chargeRepeats, type Tally } from './repeats.ts'
import { nameOf, Timeline } from './timeline.ts'

export const RECOVERY_LIMIT_MS = 45_000
/** A shorter run never warms up, and may be one long episode. */
export const LONG_RUN_MINUTES = 10
const FAULTS_PER_MINUTE = 2.5
const MESSAGES_PER_MINUTE = 50_000

/** Each way in which a run can fail, with every case of it. */
export type Breaches = Record<
  | 'lost'
  | 'changed'
  | 'orderBroken'
  | 'repeatsBeyondBound'
  | 'repeatsWithoutCrash'
  | 'commitsBackwards'
  | 'commitsTooEarly'
  | 'slowRecoveries'
  | 'growth'
  | 'surprises',
  string[]
>

export interface Verdict {
  readonly setup: Setup
  readonly faults: readonly Fault[]
  readonly messages: number
  readonly commits: number
  readonly repeats: number
  /** Messages that were sent again because the sender had given up waiting for the 2xx. */
  readonly resends: number
  readonly tallies: readonly Tally[]
  /** The slowest first. */
  readonly recoveries: readonly { readonly fault: Fault; readonly ms: number }[]
  readonly usage: Levels | undefined
  readonly breaches: Breaches
  readonly passed: boolean
}

export function describeFault({ kind, target, to }: Fault): string {
  return `${kind} (${target}), ended ${new Date(to).toISOString()}`
}

/** From its end until deliveries were back, less the time for which another fault went on. */
function recoveryMs({ to: end }: Fault, faults: readonly Fault[], timeline: Timeline): number {
  const back = timeline.backAfter(end)
  let [calmMs, reached] = [0, end]
  for (const { from, to } of faults.toSorted((one, other) => one.from - other.from)) {
    if (from >= back) break
    calmMs += Math.max(0, from - reached)
    reached = Math.max(reached, to)
  }
  return calmMs + Math.max(0, back - reached)
}

function checkCommits(
  commits: readonly Commit[],
  timeline: Timeline,
): [backwards: string[], early: string[]] {
  const last = new Map<string, number>()
  const [backwards, early]: [string[], string[]] = [[], []]
  for (const commit of commits) {
    const { offset, at } = commit
    const before = last.get(nameOf(commit)) ?? 0
    last.set(nameOf(commit), offset)
    const name = (): string => `${nameOf(commit)} to ${offset} at ${new Date(at).toISOString()}`
    if (offset < before) backwards.push(`${name()}, from ${before}`)
    if (timeline.settledBefore(commit, offset) > at) early.push(name())
  }
  return [backwards, early]
}

/** A producer waits for each answer, so its numbers must rise with the offsets of a partition. */
function writtenOutOfOrder(writes: readonly Published[]): string[] {
  const last = new Map<string, number>()
  return writes.flatMap(({ topic, via, messages }) =>
    messages.flatMap(([partition, offset]) => {
      const name = `${nameOf({ topic, partition })} (${via})`
      const before = last.get(name) ?? -1
      last.set(name, offset)
      return offset > before ? [] : `${name} got offset ${offset} after ${before}`
    }),
  )
}

export async function check(history: AsyncIterable<Event> | Iterable<Event>): Promise<Verdict> {
  const timeline = new Timeline()
  const partitions = new Map<string, Messages>()
  const at = (place: Place): Messages => {
    const messages = partitions.get(nameOf(place)) ?? new Messages(place)
    partitions.set(nameOf(place), messages)
    return messages
  }
  const events: Event[] = []
  for await (const event of history) {
    timeline.add(event)
    if (event.type === 'request') at(event).sent(event)
    else events.push(event)
  }
  const all = <Type extends Event['type']>(type: Type) =>
    events.filter((event): event is Extract<Event, { type: Type }> => event.type === type)

  const [setup] = all('setup')
  if (!setup) throw new Error('The history does not say how the run was set up')
  for (const { topic, messages } of all('published'))
    for (const message of messages) at({ topic, partition: message[0] }).confirmed(message)
  for (const end of all('end')) at(end).endsAt(end.offset)

  const promised = new Map(setup.promised.map((promise) => [promise.topic, promise]))
  const followed = [...partitions.values()]
  const messages = followed.reduce((sum, { count }) => sum + count, 0)
  const faults = all('fault')
  const repeats = followed.flatMap((partition) => partition.repeats)
  const { tallies, unexplained } = chargeRepeats(repeats, faults, all('eviction'), promised)
  const [commitsBackwards, commitsTooEarly] = checkCommits(all('commit'), timeline)
  const recoveries = faults
    .map((fault) => ({ fault, ms: recoveryMs(fault, faults, timeline) }))
    .sort((one, other) => other.ms - one.ms || 0)
  const usage = levelsOf(all('usage'))
  const long = setup.minutes >= LONG_RUN_MINUTES

  const surprises = all('surprise').map(({ what }) => what)
  if (all('finished').length === 0) surprises.push('the run did not finish')
  if (long && faults.length < FAULTS_PER_MINUTE * setup.minutes)
    surprises.push('too few faults for its length')
  if (long && messages < MESSAGES_PER_MINUTE * setup.minutes)
    surprises.push('too few messages for its length')

  const breaches: Breaches = {
    lost: followed.flatMap((partition) => partition.lost(timeline)),
    changed: followed.flatMap((partition) => partition.changed()),
    orderBroken: followed
      .flatMap((it) => it.outOfOrder(timeline, promised.get(it.place.topic)?.order ?? 'partition'))
      .concat(writtenOutOfOrder(all('published'))),
    repeatsBeyondBound: tallies
      .filter(({ count, bound }) => count > bound)
      .map(({ partition, count, bound, crash }) => `${partition}: ${count} of ${bound} after the ${crash}`),
    repeatsWithoutCrash: unexplained.map(
      ({ offset, earlier, again, ...place }) =>
        `${nameOf(place)} offset ${offset}: from node ${earlier.node}, and at ${new Date(again.at).toISOString()} from ${again.node}`,
    ),
    commitsBackwards,
    commitsTooEarly,
    slowRecoveries: recoveries
      .filter(({ ms }) => ms > RECOVERY_LIMIT_MS)
      .map(({ fault, ms }) => `${ms} ms after ${describeFault(fault)}`),
    growth: long ? growthOf(usage) : [],
    surprises,
  }
  return {
    setup,
    faults,
    messages,
    commits: all('commit').length,
    repeats: repeats.length,
    resends: followed.reduce((sum, { resends }) => sum + resends, 0),
    tallies,
    recoveries,
    usage,
    breaches,
    passed: Object.values(breaches).every((cases) => cases.length === 0),
  }
}
