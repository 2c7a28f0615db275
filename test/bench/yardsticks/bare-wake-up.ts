// The least that a wake-up costs in Node: two threads with nothing else to do, and one shared word.
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads'

if (isMainThread) {
  const { requests, pauseMs } = JSON.parse(process.argv[2] ?? '') as { requests: number; pauseMs: number }
  const askedAt = new BigInt64Array(new SharedArrayBuffer(8))
  const worker = new Worker(new URL(import.meta.url), { workerData: askedAt })
  await once(worker, 'message')
  const microseconds: number[] = []
  while (microseconds.length < requests) {
    await sleep(pauseMs)
    const woken = once(worker, 'message')
    Atomics.store(askedAt, 0, process.hrtime.bigint())
    Atomics.notify(askedAt, 0)
    microseconds.push((await woken)[0])
  }
  console.log(JSON.stringify(microseconds))
  await worker.terminate()
} else {
  const askedAt = workerData as BigInt64Array
  // A wait on a word does not keep a thread alive.
  parentPort?.ref()
  parentPort?.postMessage('ready')
  for (let seen = 0n; ; ) {
    await Atomics.waitAsync(askedAt, 0, seen).value
    const wokenAt = process.hrtime.bigint()
    seen = Atomics.load(askedAt, 0)
    parentPort?.postMessage(Number(wokenAt - seen) / 1000)
  }
}
