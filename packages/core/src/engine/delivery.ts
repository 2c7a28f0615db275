import type { Outcome } from '../meters.ts'
import type { Timer } from '../ports/clock.ts'
import type { Answer, Attempt, Exchange } from '../ports/sink.ts'
import { failedOf, split } from './batching.ts'
import type { Context } from './context.ts'
import { type Entry, observeWaits } from './entry.ts'
import { placeOf } from './failure-log.ts'
import { type Blame, blameFor, describeAnswer, isSuccess, resultOf, retryDelayMs } from './retry-policy.ts'
import type { Work } from './scheduler.ts'

const DEAD_LETTER_RETRY_MS = 1000

/** The partition queue, as a delivery sees it. */
export interface SlotOwner {
  /** Requests and dead-letter writes that wait for an answer. */
  inFlight: number
  readonly draining: boolean
  readonly inOrder: boolean
  /** Some messages, in offset order. */
  settle(entries: readonly Entry[], outcome: Outcome): void
  putBack(entries: readonly Entry[]): void
  /** Its wait is over. */
  due(delivery: Delivery): void
  /** `repeatable` is whether a crash before the next commit would send anything twice. */
  free(delivery: Delivery, repeatable: boolean): void
  /** Ends every event, once the state is whole again. */
  advance(): void
}

const isUnwritten = (entry: Entry): boolean => !entry.everWritten

/** How long until the message is too old to send. A redrive is old by nature, and has no such limit. */
function lifeLeftMs(entry: Entry, { method: { maxAgeMs }, clock }: Context): number {
  if (maxAgeMs === undefined || entry.redrive || entry.message.timestamp < 0) return Number.POSITIVE_INFINITY
  return entry.message.timestamp + maxAgeMs - clock.wallTime()
}

export function isDoomed(entry: Entry, context: Context): boolean {
  if (entry.doom === undefined && lifeLeftMs(entry, context) <= 0) entry.doom = 'older than maxAgeMs'
  return entry.doom !== undefined
}

/** Holds one slot of a partition, from the first attempt at a message or batch until it is settled. */
export class Delivery implements Attempt {
  /** Never empty, in offset order. It only shrinks. */
  envelopes: Entry[]
  /** Why its dead letter could not be written. */
  deadLetterFailure: string | undefined
  /** Owned by the partition queue. */
  slot = 0
  readonly #owner: SlotOwner
  readonly #context: Context
  #exchange: Exchange | undefined
  #timer: Timer | undefined
  #abandoned = false
  #sentAt = 0
  #lastFailedAt: number | undefined

  constructor(entries: Entry[], owner: SlotOwner, context: Context) {
    this.envelopes = entries
    this.#owner = owner
    this.#context = context
  }

  get first(): Entry {
    return this.envelopes[0] as Entry
  }

  send(work: Work, now: number): void {
    if (this.giveUpIfDoomed()) return
    for (const entry of this.envelopes) entry.attempts++
    const { fault } = this.first
    if (fault !== undefined) {
      this.#context.meters.attempts.add('invalid', 1)
      this.#failed({ kind: 'invalid', reason: fault }, 'message', now)
      return
    }
    this.#sentAt = now
    this.#owner.inFlight++
    this.#context.scheduler.breaker.started(work, now)
    this.#context.scheduler.pace.started(this.envelopes.length)
    this.#exchange = this.#context.sink.send(this)
  }

  written(): void {
    const { clock, meters } = this.#context
    observeWaits(meters.dt, this.envelopes, clock.now(), isUnwritten)
    for (const entry of this.envelopes) entry.everWritten = true
  }

  answered(answer: Answer): void {
    const { clock, meters, method, scheduler } = this.#context
    const now = clock.now()
    this.#exchange = undefined
    this.#owner.inFlight--
    scheduler.pace.ended(this.envelopes.length)
    meters.attempts.add(resultOf(answer), 1)
    if (answer.kind !== 'invalid') meters.request_duration.observe(now - this.#sentAt)

    const sent = this.envelopes.length
    const left = isSuccess(answer) ? this.#settleDelivered(answer) : sent
    const blame = left > 0 ? blameFor(answer, method) : undefined
    if (left < sent) scheduler.lastSuccessStartedAt = Math.max(scheduler.lastSuccessStartedAt, this.#sentAt)
    const up = left < sent || blame === 'rejected'
    scheduler.breaker.ended(up ? 'up' : answer.kind === 'invalid' ? 'unknown' : 'down', now)

    if (blame) this.#failed(answer, blame, now)
    else this.#owner.free(this, true)
    this.#owner.advance()
  }

  /** Gives up its first message if that is doomed. A later one that is goes back, to come up alone. */
  giveUpIfDoomed(): boolean {
    const entries = this.envelopes
    let index = 0
    while (index < entries.length && !isDoomed(entries[index] as Entry, this.#context)) index++
    if (index === entries.length) return false
    this.#owner.putBack(entries.splice(Math.max(index, 1)))
    if (index === 0) this.#giveUp()
    return index === 0
  }

  /** Stops its request or its wait, so that it is due. False where it is due already, or writes a dead letter. */
  interrupt(): boolean {
    const { scheduler, clock } = this.#context
    const interrupted = this.#exchange !== undefined || this.#timer !== undefined
    if (this.#exchange) {
      this.#exchange.cancel()
      this.#owner.inFlight--
      scheduler.pace.ended(this.envelopes.length)
      scheduler.breaker.ended('unknown', clock.now())
    }
    this.#timer?.cancel()
    this.#exchange = this.#timer = undefined
    return interrupted
  }

  abandon(): void {
    this.#abandoned = true
    this.interrupt()
  }

  /** Gives how many messages are left. */
  #settleDelivered(answer: Answer): number {
    const ids = answer.kind === 'status' ? answer.failed : undefined
    const failed = ids?.length ? failedOf(this.envelopes, ids, this.#owner.inOrder) : undefined
    const delivered = failed ? this.envelopes.filter((entry) => !failed.has(entry)) : this.envelopes
    if (delivered.length > 0) this.#owner.settle(delivered, 'delivered')
    if (failed) this.envelopes = [...failed]
    return failed?.size ?? 0
  }

  #failed(answer: Answer, blame: Blame, now: number): void {
    const { failureLog, method, random } = this.#context
    for (const entry of this.envelopes) {
      entry.lastAnswer = answer
      entry.keep()
    }
    failureLog.failed(this.first, answer, now)
    // The next owner tries again. Our own stop gives nothing up.
    if (this.#owner.draining) return
    this.#judge(answer, blame)
    this.#lastFailedAt = now
    if (this.giveUpIfDoomed()) return
    const delayMs = retryDelayMs(answer, this.first.attempts, method, random())
    this.#wait(Math.min(delayMs, lifeLeftMs(this.first, this.#context)))
  }

  #judge(answer: Answer, blame: Blame): void {
    const { durable, method, scheduler } = this.#context
    const { first } = this
    // A success counts only if it began after the last failure here, so the first moments of an outage do not.
    const othersSucceed = scheduler.lastSuccessStartedAt > (this.#lastFailedAt ?? this.#sentAt)
    const counts = blame === 'message' || (blame === 'unclear' && othersSucceed)
    if (!durable) {
      for (const entry of this.envelopes) entry.doom = 'a member that is not durable makes one attempt'
    } else if (this.envelopes.length > 1) {
      const keepsFailing = first.attempts > 1 && (counts || answer.kind === 'timeout')
      if (blame === 'rejected' || keepsFailing) this.#owner.putBack(split(this.envelopes))
    } else if (blame === 'rejected') {
      first.doom = 'its status is in giveUpOn'
    } else if (counts && ++first.strikes > method.retryBeforeCommit && method.retryBeforeCommit > 0) {
      first.doom = 'retryBeforeCommit is used up'
    }
  }

  #wait(ms: number): void {
    this.#timer = this.#context.clock.after(ms, () => {
      this.#timer = undefined
      if (this.#owner.draining) return
      if (!this.giveUpIfDoomed()) this.#owner.due(this)
      this.#owner.advance()
    })
  }

  #giveUp(): void {
    const { deadLetters, log } = this.#context
    const entry = this.first
    const reason = entry.doom as string
    const answer = entry.lastAnswer ? describeAnswer(entry.lastAnswer) : ''
    const settle = (outcome: Outcome): void => {
      log.warn({ ...placeOf(entry), answer, reason, outcome }, 'message given up')
      this.#owner.settle([entry], outcome)
      this.#owner.free(this, entry.attempts > 0 || outcome === 'dead_lettered')
    }
    if (!deadLetters || deadLetters.hasCircled(entry)) {
      settle('dropped')
      return
    }

    const ended = (failure: string | undefined): void => {
      if (this.#abandoned) return
      this.#owner.inFlight--
      if (failure === undefined) settle('dead_lettered')
      else {
        if (failure !== this.deadLetterFailure)
          log.error({ ...placeOf(entry), cause: failure }, 'dead letter not written')
        this.deadLetterFailure = failure
        this.#wait(DEAD_LETTER_RETRY_MS)
      }
      this.#owner.advance()
    }
    this.#owner.inFlight++
    deadLetters.write(entry, answer, reason).then(
      () => ended(undefined),
      (error: Error) => ended(error.message),
    )
  }
}
