import type { Event, Place } from '../history.ts'

export function nameOf({ topic, partition }: Place): string {
  return `${topic}/${partition}`
}

interface Partition {
  readonly madeAt: number
  /** By offset, when it was first settled. */
  readonly settledAt: number[]
  /** By offset, when it and all before it were. It has no holes. */
  readonly allSettledAt: number[]
  /** The first offset of each confirmed write. */
  readonly writes: { readonly sentAt: number; readonly offset: number }[]
  /** As far as it is known. */
  end: number
}

/** When messages were published and settled. A run asks it too, to know when to go on. */
export class Timeline {
  readonly #partitions = new Map<string, Partition>()
  /** By topic, the confirmed writes of the publish API. */
  readonly #publishes = new Map<string, { sentAt: number; offset: number; partition: Partition }[]>()

  add(event: Event): void {
    if (event.type === 'partitions') {
      for (let partition = 0; partition < event.count; partition++)
        this.#open({ ...event, partition }, event.at)
      this.#publishes.set(event.topic, this.#publishes.get(event.topic) ?? [])
    } else if (event.type === 'published') {
      const { topic, sentAt, messages, via } = event
      const [number, offset] = messages[0] ?? [0, 0]
      const partition = this.#open({ topic, partition: number }, sentAt)
      partition.writes.push({ sentAt, offset })
      for (const [number, offset] of messages) this.#reaches({ topic, partition: number }, offset + 1)
      if (via === 'api') this.#publishes.get(topic)?.push({ sentAt, offset, partition })
    } else if (event.type === 'end') this.#reaches(event, event.offset)
    else if (event.type === 'request' && event.okAt !== undefined && !event.unheard) {
      const { settledAt, allSettledAt } = this.#open(event, event.at)
      for (const [offset] of event.messages) settledAt[offset] ??= event.okAt
      for (
        let next = settledAt[allSettledAt.length];
        next !== undefined;
        next = settledAt[allSettledAt.length]
      )
        allSettledAt.push(Math.max(next, allSettledAt.at(-1) ?? 0))
    }
  }

  /** Infinite if it never was. */
  settledAt(place: Place, offset: number): number {
    return this.#partitions.get(nameOf(place))?.settledAt[offset] ?? Number.POSITIVE_INFINITY
  }

  /** When all before that offset were settled; infinite if they never were. */
  settledBefore(place: Place, offset: number): number {
    if (offset === 0) return 0
    return this.#partitions.get(nameOf(place))?.allSettledAt[offset - 1] ?? Number.POSITIVE_INFINITY
  }

  /** Whether every message that is known to be in a partition is settled. */
  get drained(): boolean {
    return [...this.#partitions.values()].every(({ allSettledAt, end }) => allSettledAt.length >= end)
  }

  /**
   * When deliveries were back after that moment: each partition, and each topic's publish API, had taken a newer
   * message, and that and all before it were settled. Infinite if they never were.
   */
  backAfter(time: number): number {
    const through = (partition: Partition | undefined, offset = -1): number =>
      partition?.allSettledAt[offset] ?? Number.POSITIVE_INFINITY
    const newer = ({ sentAt }: { sentAt: number }): boolean => sentAt >= time
    const partitions = [...this.#partitions.values()].filter(({ madeAt }) => madeAt <= time)
    const publishes = [...this.#publishes.values()].map((writes) => writes.find(newer))
    return Math.max(
      ...partitions.map((partition) => through(partition, partition.writes.find(newer)?.offset)),
      ...publishes.map((write) => through(write?.partition, write?.offset)),
    )
  }

  #reaches(place: Place, end: number): void {
    const partition = this.#partitions.get(nameOf(place))
    if (partition) partition.end = Math.max(partition.end, end)
  }

  #open(place: Place, madeAt: number): Partition {
    const partition = this.#partitions.get(nameOf(place)) ?? {
      madeAt,
      settledAt: [],
      allSettledAt: [],
      writes: [],
      end: 0,
    }
    this.#partitions.set(nameOf(place), partition)
    return partition
  }
}
