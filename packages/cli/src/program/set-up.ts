import { type Command, Option } from 'commander'
import { EXIT } from '../fault.ts'
import { plainLines } from '../terminal/print.ts'
import { examples, seconds } from './arguments.ts'

const FOOTER = `

Environment:
  QOH_URL    as --url
  QOH_TOKEN  the API's token
  QOH_CERT   a client certificate's PEM file, for a node that wants one
  QOH_KEY    the PEM file of its key

Exit codes:
  0 done; ${EXIT.failed} refused, or a file is wrong; ${EXIT.usage} the command line is wrong; ${EXIT.unavailable} the node is away`

/** What all commands share. They inherit it, so this comes before any of them is added. */
export function setUp(program: Command): Command {
  const start = examples(
    'qoh serve',
    'qoh listen --port 9000',
    'qoh subscribe --topic orders --uri http://127.0.0.1:9000/hook',
    `qoh publish orders --message '{"total": 12}'`,
    'qoh status --watch',
  )
  return program
    .addOption(new Option('--url <url>', "a node's API").env('QOH_URL').default('http://127.0.0.1:8080'))
    .option('--json', 'print JSON, for scripts')
    .option('--timeout <seconds>', 'how long to wait for an answer', seconds, 120)
    .addHelpText('after', start + FOOTER)
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text, write) => write(plainLines(text.trimEnd().split('\n'))) })
    .showHelpAfterError('Add --help for the options and examples.')
    .exitOverride()
}
