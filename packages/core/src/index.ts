export { doubling } from './back-off.ts'
export { causeOf } from './cause.ts'
export { decodeMetadata, encodeMetadata } from './commit-metadata.ts'
export { type DeadLetter, letterOf, type Redrive, type RedriveSpan, readDeadLetter } from './dead-letter.ts'
export { Engine, revokeMs } from './engine/engine.ts'
export { topicReading } from './engine/intake.ts'
export { Allowance, RateLimit, type RateUse } from './engine/rate-limit.ts'
export { redriveReading } from './engine/redrive-reading.ts'
export { type Field, FieldReader, formatKey, NotJson, parseField } from './field.ts'
export { parseTags } from './filter.ts'
export {
  brokerGroupOf,
  idempotencyKey,
  redriveGroupOf,
  refKey,
  refOf,
  type SubscriptionRef,
} from './identity.ts'
export { isJson } from './items/json-syntax.ts'
export { readItems } from './items/read.ts'
export { ItemWriter } from './items/write.ts'
export { Ledger } from './ledger.ts'
export * from './message.ts'
export * from './meters.ts'
export { choosePartition, type Outgoing, type Series, Unwritable } from './outgoing.ts'
export { staysWithin } from './pattern-prefixes.ts'
export { pemBlocks } from './pem.ts'
export { decodePercent } from './percent-decoding.ts'
export type * from './ports/broker.ts'
export type * from './ports/clock.ts'
export type * from './ports/consumers.ts'
export type * from './ports/log.ts'
export type * from './ports/queue.ts'
export type * from './ports/sink.ts'
export type * from './ports/source.ts'
export {
  copyAsStart,
  type Position,
  Positions,
  type Progress,
  type Seek,
  type Start,
  sameTopic,
} from './position.ts'
export { QueueSource } from './queue/queue-source.ts'
export type { Method } from './schema/method.ts'
export type { Parsed, Problem } from './schema/parse.ts'
export type { Subscription } from './schema/subscription.ts'
export type { Topic } from './schema/topic.ts'
export * from './status.ts'
export { loadTls, TLS_KEYS } from './tls-settings.ts'
export { type Grant, readGrant } from './token-answer.ts'
export { TopicSelection } from './topics.ts'
export { within } from './within.ts'
