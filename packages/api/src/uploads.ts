import { Transform } from 'node:stream'
import type { preParsingHookHandler } from 'fastify'

/** Below this a body costs no more than its connection does. */
const SMALL_BYTES = 64 * 2 ** 10
const BUDGET_BYTES = 256 * 2 ** 20

/** It is the process's memory that runs out, so all routes share this. */
let held = 0

export class TooManyUploads extends Error {
  constructor() {
    super('too many large requests are under way; nothing was written, try again')
  }
}

/** Refuses a large body while too many others are in memory: before it is read, or else as its chunks arrive. */
export function uploadBudget(limit: number): preParsingHookHandler {
  return ({ headers }, reply, payload, done) => {
    let own = 0
    const growTo = (bytes: number): TooManyUploads | null => {
      if (bytes <= SMALL_BYTES || reply.raw.closed) return null
      if (held - own + bytes > BUDGET_BYTES) return new TooManyUploads()
      if (own === 0)
        reply.raw.once('close', () => {
          held -= own
        })
      held += bytes - own
      own = bytes
      return null
    }
    if (!headers['transfer-encoding'])
      return done(growTo(Math.min(limit, Number(headers['content-length'] ?? 0))), payload)

    let arrived = 0
    const counted = new Transform({
      transform(chunk: Buffer, _encoding, next) {
        arrived += chunk.length
        next(growTo(arrived), chunk)
      },
    })
    // Once fastify has refused the body for its size, it no longer listens.
    counted.on('error', () => {})
    done(null, payload.pipe(counted))
  }
}
