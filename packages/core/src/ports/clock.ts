export interface Timer {
  cancel(): void
}

export interface Clock {
  /** Monotonic milliseconds, with fractions, the same in every thread of a node. */
  now(): number
  /** Milliseconds since 1970. */
  wallTime(): number
  after(ms: number, action: () => void): Timer
  /** How long this thread has had nothing to do, in all. */
  idleMs(): number
}
