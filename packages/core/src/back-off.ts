/** Gives the wait after so many failures in a row: `firstMs` after one, and twice as long after each more. */
export function doubling(firstMs: number, longestMs: number): (failures: number) => number {
  return (failures) => Math.min(longestMs, firstMs * 2 ** (failures - 1))
}
