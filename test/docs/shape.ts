/** The names and types in a JSON value, for an example whose values differ from run to run. */
export function shapeOf(value) {
  if (Array.isArray(value)) return value.slice(0, 1).map(shapeOf)
  if (value === null) return 'null'
  if (typeof value !== 'object') return typeof value
  return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, shapeOf(inner)]))
}

/** What several runs of curl printed, with nothing between the answers. */
export const answersIn = (output) => output.split(/(?=\{"success")/).map((text) => JSON.parse(text))
