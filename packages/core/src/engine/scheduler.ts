import Denque from 'denque'
import type { Clock, Timer } from '../ports/clock.ts'
import { Breaker } from './breaker.ts'
import { Pace } from './pace.ts'
import type { RateLimit } from './rate-limit.ts'

export type Work = 'untried' | 'retry'

/** A partition, as the scheduler sees it. */
export interface Sender {
  /** Owned by the scheduler: whether it is in line. */
  inLine: boolean
  has(work: Work): boolean
  /** Makes one attempt of that kind. */
  send(work: Work, now: number): void
}

/** The one loop that starts a consumer's attempts. Partitions take turns, one attempt each. */
export class Scheduler {
  readonly breaker = new Breaker()
  readonly pace: Pace
  /** What holds the line at present. */
  heldBy: 'lease' | 'breaker' | 'rateLimit' | 'cpu' | undefined
  /** The latest start of an attempt that has succeeded. */
  lastSuccessStartedAt = Number.NEGATIVE_INFINITY
  #leaseEnd = Number.POSITIVE_INFINITY
  readonly #line = new Denque<Sender>()
  readonly #clock: Clock
  readonly #rateLimit: RateLimit | undefined
  #timer: Timer | undefined
  #timerAt = Number.POSITIVE_INFINITY
  #running = false

  constructor(clock: Clock, rateLimit: RateLimit | undefined) {
    this.#clock = clock
    this.#rateLimit = rateLimit
    this.pace = new Pace(clock, () => this.#run())
  }

  holdUntil(time: number): void {
    this.#leaseEnd = time
    this.#run()
  }

  /** This partition may have work, or an answer may have made room for another's. */
  wake(sender: Sender): void {
    if (!sender.inLine && hasWork(sender)) {
      sender.inLine = true
      this.#line.push(sender)
    }
    this.#run()
  }

  close(): void {
    this.#line.clear()
    this.pace.close()
    this.#timer?.cancel()
  }

  #run(): void {
    if (this.#running) return
    this.#running = true
    this.heldBy = undefined
    const line = this.#line
    while (line.length > 0 && this.heldBy === undefined) {
      const probing = this.breaker.open
      if (probing) this.#turnToUntried()
      const sender = line.peekFront() as Sender
      // A retry already holds a slot, so it goes first; but only an untried message can clear a bad one's name.
      const preferred = probing ? 'untried' : 'retry'
      const other = probing ? 'retry' : 'untried'
      const work = sender.has(preferred) ? preferred : sender.has(other) ? other : undefined
      if (work) {
        if (!this.pace.allows()) {
          this.heldBy = 'cpu'
          break
        }
        const now = this.#clock.now()
        if (!this.#admit(work, now)) break
        sender.send(work, now)
      }
      line.shift()
      if (work && hasWork(sender)) line.push(sender)
      else sender.inLine = false
    }
    this.#running = false
  }

  #turnToUntried(): void {
    const line = this.#line
    for (let turns = line.length; turns > 0 && !line.peekFront()?.has('untried'); turns--) {
      line.push(line.shift() as Sender)
    }
  }

  #admit(work: Work, now: number): boolean {
    if (now >= this.#leaseEnd) return this.#hold('lease', now, Number.POSITIVE_INFINITY)
    const breakerWait = this.breaker.waitMs(work, now)
    if (breakerWait > 0) return this.#hold('breaker', now, breakerWait)
    const rateWait = this.#rateLimit?.take(now) ?? 0
    return rateWait > 0 ? this.#hold('rateLimit', now, rateWait) : true
  }

  #hold(by: Scheduler['heldBy'], now: number, waitMs: number): false {
    this.heldBy = by
    // Within a millisecond, the timer that is set will do.
    if (now + waitMs + 1 < this.#timerAt) {
      this.#timer?.cancel()
      this.#timerAt = now + waitMs
      this.#timer = this.#clock.after(waitMs, () => {
        this.#timerAt = Number.POSITIVE_INFINITY
        this.#run()
      })
    }
    return false
  }
}

function hasWork(sender: Sender): boolean {
  return sender.has('retry') || sender.has('untried')
}
