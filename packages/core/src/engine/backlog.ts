import Denque from 'denque'
import type { Entry } from './entry.ts'

/** The unsettled messages of one key. Its parked ones wait until none of it is ready or taken. */
export interface Lane {
  readonly key: string
  taken: number
  parked: Denque<Entry> | undefined
}

/** The messages of one partition that hold no slot, in the order in which they may go. */
export class Backlog {
  /** Everything here, the parked included. */
  count = 0
  bytes = 0
  /** In offset order. */
  readonly #fresh = new Denque<Entry>()
  /** Those that have waited behind their key, or were put back. They go first, which closes the ledger's holes. */
  readonly #overdue = new Denque<Entry>()
  readonly #lanes: Map<string, Lane> | undefined

  constructor(byKey: boolean) {
    this.#lanes = byKey ? new Map() : undefined
  }

  /** How many may be sent now. */
  get ready(): number {
    return this.#fresh.length + this.#overdue.length
  }

  get hasOverdue(): boolean {
    return this.#overdue.length > 0
  }

  add(entry: Entry): void {
    this.#account(entry, 1)
    if (this.#lanes && entry.message.key) {
      const key = entry.message.key.toString('latin1')
      entry.lane = this.#lanes.get(key)
      if (entry.lane) {
        entry.keep()
        entry.lane.parked ??= new Denque()
        entry.lane.parked.push(entry)
        return
      }
      entry.lane = { key, taken: 0, parked: undefined }
      this.#lanes.set(key, entry.lane)
    }
    this.#fresh.push(entry)
  }

  peek(): Entry | undefined {
    return this.#overdue.peekFront() ?? this.#fresh.peekFront()
  }

  /** Makes the next one a message that is wanted. False if no ready one is, up to the first fresh one. */
  turnTo(wanted: (entry: Entry) => boolean): boolean {
    const overdue = this.#overdue
    for (let left = overdue.length; left > 0; left--) {
      if (wanted(overdue.peekFront() as Entry)) return true
      overdue.push(overdue.shift() as Entry)
    }
    const first = this.#fresh.peekFront()
    if (!first || !wanted(first)) return false
    if (overdue.length > 0) overdue.unshift(this.#fresh.shift() as Entry)
    return true
  }

  take(): Entry {
    return this.#taken((this.#overdue.shift() ?? this.#fresh.shift()) as Entry)
  }

  /** The next message of a taken one's key, which may go in the same batch. */
  peekAfter({ lane }: Entry): Entry | undefined {
    return lane?.parked?.peekFront()
  }

  takeAfter({ lane }: Entry): Entry {
    return this.#taken(lane?.parked?.shift() as Entry)
  }

  /** A taken message is settled. */
  release({ lane }: Entry): void {
    if (lane === undefined || --lane.taken > 0) return
    const next = lane.parked?.shift()
    if (next) this.#overdue.push(next)
    else this.#lanes?.delete(lane.key)
  }

  /** Returns the tail of a batch, given in offset order. */
  putBack(entries: readonly Entry[]): void {
    for (const entry of entries.toReversed()) {
      this.#account(entry, 1)
      const { lane } = entry
      if (lane && --lane.taken > 0) {
        lane.parked ??= new Denque()
        lane.parked.unshift(entry)
      } else this.#overdue.unshift(entry)
    }
  }

  /** Those that may be the first in the partition. A parked one never is. */
  heads(): Entry[] {
    const first = this.#fresh.peekFront()
    return first ? [first, ...this.#overdue.toArray()] : this.#overdue.toArray()
  }

  #taken(entry: Entry): Entry {
    this.#account(entry, -1)
    if (entry.lane) entry.lane.taken++
    return entry
  }

  #account(entry: Entry, sign: 1 | -1): void {
    this.count += sign
    this.bytes += sign * entry.size
  }
}
