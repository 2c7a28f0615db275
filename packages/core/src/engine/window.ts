import type { Checkpoint } from '../ports/source.ts'
import type { PartitionActivity } from '../status.ts'
import type { Entry } from './entry.ts'
import type { MetadataRoom } from './metadata-room.ts'

/** What one partition has settled, and how much of that a crash would repeat. It counts in requests. */
export abstract class Window {
  /** Whether anything has been settled since the last checkpoint. */
  dirty = false
  /** Settled, and not known to be stored at the broker. */
  uncommitted = 0
  /** Set while the broker can store no more holes: only messages below this offset may go. */
  ceiling: bigint | undefined
  /** Where a commit can hold only so many holes. */
  room: MetadataRoom | undefined
  /** The part of `uncommitted` that the commit in flight stores; undefined with none in flight. */
  #storing: number | undefined

  /** What the next commit would free. */
  get unclaimed(): number {
    return this.uncommitted - (this.#storing ?? 0)
  }

  /** No commit can free anything more. */
  get exhausted(): boolean {
    return !this.dirty && this.#storing === undefined
  }

  /** Whether there is anything to commit, changed or not. */
  abstract get placed(): boolean

  abstract get progress(): Pick<PartitionActivity, 'settledTo' | 'settledBeyond'>

  /** Some messages, in offset order. */
  abstract settle(entries: readonly Entry[]): void

  checkpoint(): Checkpoint {
    const { checkpoint, leftOut } = this.snapshot()
    this.#storing = Math.max(0, this.uncommitted - leftOut)
    this.dirty = false
    return checkpoint
  }

  /** The commit of the last checkpoint has ended. */
  committed(stored: boolean): void {
    if (stored) this.uncommitted -= this.#storing ?? 0
    else this.dirty = true
    this.#storing = undefined
  }

  /** `leftOut` is at least the number of settled messages that the checkpoint cannot hold. */
  protected abstract snapshot(): { readonly checkpoint: Checkpoint; readonly leftOut: number }
}
