import { Readable } from 'node:stream'
import type { Caller, Control } from '@qoh/control'
import { collectDefaultMetrics, Registry } from 'prom-client'
import { expose } from './exposition.ts'
import { counterFamilies, nodeFamilies, statusFamilies } from './families.ts'

/** At prom-client's 10 ms, sampling the event loop would be most of what an idle node does. */
const EVENT_LOOP_SAMPLE_MS = 100

export interface Scrape {
  readonly contentType: string
  readonly text: Readable
}

/** Nothing is kept between scrapes, so a deleted subscription leaves no series behind. */
export function scraperOf(control: Control): (caller: Caller) => Promise<Scrape> {
  const ofProcess = new Registry()
  collectDefaultMetrics({ register: ofProcess, eventLoopMonitoringPrecision: EVENT_LOOP_SAMPLE_MS })
  // Gauges named `_total`, which Prometheus's own linter refuses. The series that they sum up remain.
  for (const kind of ['handles', 'requests', 'resources'])
    ofProcess.removeSingleMetric(`nodejs_active_${kind}_total`)

  return async (caller) => {
    const families = [
      ...statusFamilies(await control.listHere(caller)),
      ...counterFamilies(control, caller),
      ...(caller.reachesAll ? nodeFamilies(control) : []),
    ]
    const head = caller.reachesAll ? await ofProcess.metrics() : ''
    return {
      contentType: ofProcess.contentType,
      text: Readable.from(expose(head, families), { objectMode: false }),
    }
  }
}
