// Loaded into each thread of a node with --require. At each SIGUSR2 every thread prints a line with its id in
// /proc, and the bytes that it has allocated since the signal before. Between signals it does nothing.
const { readlinkSync, writeSync } = require('node:fs')
const { basename } = require('node:path')
const { GCProfiler, getHeapStatistics } = require('node:v8')
const { BroadcastChannel, isMainThread } = require('node:worker_threads')

const channel = new BroadcastChannel('thread-probe')
const collections = new GCProfiler()
let heldBefore

/** External memory is that of Buffers. */
function heldNow() {
  const { used_heap_size, external_memory } = getHeapStatistics()
  return used_heap_size + external_memory
}

function heldAt({ heapStatistics }) {
  return heapStatistics.usedHeapSize + heapStatistics.externalMemory
}

function report() {
  const grown = heldNow() - heldBefore
  const freed = (collections.stop()?.statistics ?? []).reduce(
    (sum, { beforeGC, afterGC }) => sum + heldAt(beforeGC) - heldAt(afterGC),
    0,
  )
  const probed = Number(basename(readlinkSync('/proc/thread-self')))
  writeSync(1, `${JSON.stringify({ probed, allocatedBytes: grown + freed })}\n`)
  collections.start()
  heldBefore = heldNow()
}

channel.onmessage = report
channel.unref()
if (isMainThread) {
  process.on('SIGUSR2', () => {
    channel.postMessage(null)
    report()
  })
}
