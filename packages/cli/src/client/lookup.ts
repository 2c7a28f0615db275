import type { Status } from '@qoh/control'
import type { Subscription } from '@qoh/core'
import { EXIT, Fault } from '../fault.ts'
import { Client, type ClientOptions } from './client.ts'

export const SUBSCRIPTIONS = '/broker/subscription'

export type Listed = Subscription & { readonly status: Status }

export interface Identity {
  readonly id: string
  readonly group: { readonly id: string }
}

export interface CommonOptions extends ClientOptions {
  readonly json?: boolean
  readonly group?: string
}

export interface BrokerInfo {
  readonly name: string
  readonly origin: string
}

export function nameOf({ group, id }: Identity): string {
  return `${group.id}/${id}`
}

export function pathOf({ group, id }: Identity): string {
  return `${SUBSCRIPTIONS}/${encodeURIComponent(group.id)}/${encodeURIComponent(id)}`
}

/** The subscription that a command names, as `group/id` or by its id. Either part may hold a slash itself. */
export async function lookUp(
  given: string,
  options: CommonOptions,
): Promise<{ client: Client; name: string; path: string }> {
  const client = new Client(options)
  const found =
    options.group === undefined ? await search(client, given) : { id: given, group: { id: options.group } }
  return { client, name: nameOf(found), path: pathOf(found) }
}

async function search(client: Client, given: string): Promise<Identity> {
  const matches = (await listIn(client)).filter((it) => it.id === given || nameOf(it) === given)
  const [first, second] = matches
  if (!first) throw new Fault(`there is no subscription "${given}"; "qoh list" shows them`)
  if (!second) return first
  const choices = matches.map(({ id, group }) => `${id} --group ${group.id}`)
  throw new Fault([`"${given}" could be any of these:`, ...choices], EXIT.usage)
}

export async function listIn(client: Client, group?: string): Promise<Listed[]> {
  const all = await client.get<Listed[]>(SUBSCRIPTIONS)
  return group === undefined ? all : all.filter((it) => it.group.id === group)
}

export function brokersOf(client: Client): Promise<BrokerInfo[]> {
  return client.get('/broker/brokers')
}

export async function onlyBroker(client: Client): Promise<string> {
  const brokers = await brokersOf(client)
  if (brokers[0] && !brokers[1]) return brokers[0].name
  throw new Fault(`--broker must be one of ${brokers.map(({ name }) => `"${name}"`).join(', ')}`, EXIT.usage)
}
