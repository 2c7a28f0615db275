import { availableParallelism, totalmem } from 'node:os'
import { MessageChannel, type MessagePort } from 'node:worker_threads'
import type { BrokerHost, Log } from '@qoh/core'
import { Piscina } from 'piscina'
import type { LogLevel } from './log.ts'
import { Outbox } from './outbox.ts'
import type { Addressed, Command, ConsumerSpec, Event, ThreadTask } from './protocol.ts'
import { type Cell, Quarantine, type Tenant } from './quarantine.ts'

/** An update stops a consumer and starts the next at once, which can have the thread and its compiled code. */
const LINGER_MS = 1000
/** Threads for suspects come on top of the limit: as many again, and at least these. */
const LEAST_CELLS = 4
const BYTES_PER_THREAD = 256 * 2 ** 20
/** The young generation is sized so that most of what a request allocates is gone before it is promoted. */
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 48, maxOldGenerationSizeMb: 2048 }

export interface ThreadOptions {
  readonly maxThreads: number | undefined
  /** The built `thread.ts`. */
  readonly threadFile: URL
  readonly logLevel: LogLevel
  readonly log: Log
  /** The brokers that run in this node, by name. */
  readonly hosts?: ReadonlyMap<string, BrokerHost>
}

/** A consumer's place in a thread. Its last event is `ended`, whatever happens to the thread. */
export interface Seat {
  send(command: Command): void
  /** Ends the thread, and every consumer in it. */
  kill(reason: string): void
}

export interface Occupant extends Tenant {
  readonly spec: ConsumerSpec
}

interface Thread {
  /** Set where it is kept for suspects. */
  cell: Cell | undefined
  readonly port: MessagePort
  readonly outbox: Outbox<Addressed<Command>>
  readonly listeners: Map<number, { readonly occupant: Occupant; hear(event: Event): void }>
  readonly abort: AbortController
  linger: NodeJS.Timeout | undefined
}

function defaultMaxThreads(): number {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY)
  return Math.max(1, Math.min(Math.max(8, 2 * availableParallelism()), Math.floor(memory / BYTES_PER_THREAD)))
}

/** Gives each consumer a thread of its own, and past the limit the one that has the fewest. */
export class Threads {
  readonly #options: ThreadOptions
  readonly #max: number
  readonly #threads = new Set<Thread>()
  readonly #quarantine = new Quarantine()
  #pool: Piscina<ThreadTask, void> | undefined
  #seats = 0

  constructor(options: ThreadOptions) {
    this.#options = options
    this.#max = options.maxThreads ?? defaultMaxThreads()
  }

  get count(): number {
    return this.#threads.size
  }

  seat(occupant: Occupant, hear: (event: Event) => void): Seat {
    const thread = this.#threadFor(this.#quarantine.cellOf(occupant))
    const { outbox, listeners, abort, linger } = thread
    const number = ++this.#seats
    clearTimeout(linger)
    listeners.set(number, { occupant, hear })
    return {
      send: (command) => {
        const line =
          command.kind === 'start' ? this.#options.hosts?.get(command.spec.broker.name)?.line() : undefined
        outbox.post([number, { ...command, ...(line && { line }) }], line)
      },
      kill: (reason) => abort.abort(reason),
    }
  }

  async close(): Promise<void> {
    for (const thread of this.#threads) this.#retire(thread)
    await this.#pool?.destroy()
  }

  #threadFor(cell: Cell | undefined): Thread {
    const alike = [...this.#threads].filter((thread) => !thread.cell === !cell)
    let least: Thread | undefined
    for (const thread of alike) {
      if (cell && thread.cell === cell) return thread
      if (!least || thread.listeners.size < least.listeners.size) least = thread
    }
    const full = alike.length >= (cell ? Math.max(this.#max, LEAST_CELLS) : this.#max)
    if (!least || (least.listeners.size > 0 && !full)) return this.#start(cell)
    if (least.listeners.size === 0) least.cell = cell
    return least
  }

  #start(cell: Cell | undefined): Thread {
    const { port1: port, port2: theirs } = new MessageChannel()
    const thread: Thread = {
      cell,
      port,
      outbox: new Outbox(port),
      listeners: new Map(),
      abort: new AbortController(),
      linger: undefined,
    }
    this.#threads.add(thread)
    port.on('message', (events: Addressed<Event>[]) => {
      for (const event of events) this.#heard(thread, event)
    })

    const { signal } = thread.abort
    this.#pool ??= this.#createPool()
    this.#pool
      .run({ port: theirs, logLevel: this.#options.logLevel }, { transferList: [theirs], signal })
      .catch((error) => {
        const listeners = [...thread.listeners.values()]
        this.#retire(thread)
        if (listeners.length === 0) return
        const failure = signal.aborted ? `${signal.reason}` : `its thread crashed: ${error?.message ?? error}`
        this.#options.log.error({ err: error, consumers: listeners.length }, 'a consumer thread ended')
        if (!signal.aborted) this.#suspect(listeners.map(({ occupant }) => occupant))
        for (const { hear } of listeners) hear({ kind: 'ended', failure, shared: listeners.length > 1 })
      })
    return thread
  }

  #heard(thread: Thread, [number, event]: Addressed<Event>): void {
    const listener = thread.listeners.get(number)
    if (event.kind === 'ended' && thread.listeners.delete(number) && thread.listeners.size === 0) {
      thread.linger = setTimeout(() => this.#retire(thread), LINGER_MS)
    }
    listener?.hear(event)
  }

  #suspect(occupants: readonly Occupant[]): void {
    const found = this.#quarantine.crashed(occupants)
    const subscription = occupants.find((occupant) => occupant === found)?.spec.subscription
    if (!subscription) return
    const fields = { group: subscription.group.id, subscription: subscription.id }
    this.#options.log.error(fields, 'this consumer keeps crashing its thread, and now has one of its own')
  }

  #retire(thread: Thread): void {
    this.#threads.delete(thread)
    thread.listeners.clear()
    clearTimeout(thread.linger)
    thread.port.close()
  }

  #createPool(): Piscina<ThreadTask, void> {
    const pool = new Piscina<ThreadTask, void>({
      filename: this.#options.threadFile.href,
      minThreads: 0,
      // The limit is kept above. At piscina's own, a task would queue without a word.
      maxThreads: 2 ** 20,
      idleTimeout: 0,
      atomics: 'disabled',
      recordTiming: false,
      resourceLimits: RESOURCE_LIMITS,
    })
    return pool.on('error', (error) => this.#options.log.error({ err: error }, 'an idle thread failed'))
  }
}
