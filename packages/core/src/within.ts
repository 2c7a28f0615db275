import type { Clock } from './ports/clock.ts'

type Timers = Pick<Clock, 'after'>

const NODE_TIMERS: Timers = {
  after(ms, action) {
    const timer = setTimeout(action, ms)
    return { cancel: () => clearTimeout(timer) }
  },
}

/** Ends as `work` does, or gives undefined once the time is up. The work goes on. Whoever has a clock passes it. */
export function within<T>(ms: number, work: Promise<T>, clock: Timers = NODE_TIMERS): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const timer = clock.after(ms, () => resolve(undefined))
    void work.finally(() => timer.cancel()).then(resolve, reject)
  })
}
