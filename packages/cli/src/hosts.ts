import { type BrokerHost, causeOf, type Log } from '@qoh/core'
import { type Config, ConfigError } from './config/index.ts'

/** Opens the brokers that run inside this node. */
export async function openHosts(
  hosts: ReadonlyMap<string, BrokerHost>,
  persistence: Config['persistence'],
  codeFolder: URL,
  log: Log,
): Promise<void> {
  for (const [name, host] of hosts) {
    try {
      if (persistence.kind !== 'file') {
        throw new Error(
          "an embedded broker cannot be used with app.persistence.redis: a cluster's other nodes could not " +
            'reach its messages. Use the file store on one machine, or Kafka on several.',
        )
      }
      await host.open({
        name,
        storageFolder: persistence.directory,
        codeFolder,
        log: log.child({ broker: name }),
      })
    } catch (error) {
      throw new ConfigError(`broker ${JSON.stringify(name)}: ${causeOf(error)}`)
    }
  }
}
