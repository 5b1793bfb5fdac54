/**
 * The command line, and all printing. `registry.ts` lists the commands, and a file of `commands/` is loaded only when
 * its command is called. It gets a `Call`, and has its results worded by `report/`.
 */
import { Command, CommanderError } from 'commander';
import { parseDay } from '../calendar/day.ts';
import { messageOf, WhError } from '../diagnostics/diagnostic.ts';
import { installedVersion } from '../project/installation.ts';
import { Call, type CommandSpec } from './call.ts';
import { argumentsFromEnvironment } from './dbt-environment.ts';
import { EXIT, type ExitCode, type Io } from './io.ts';
import { commonOptions } from './options.ts';
import { COMMANDS } from './registry.ts';

/** Does what `wh` does with these arguments, and gives its exit code. What `given` leaves out is the process's own. */
export async function runCommand(argv: readonly string[], given: Partial<Io> = {}): Promise<ExitCode> {
  const {
    stdout = process.stdout,
    stderr = process.stderr,
    env = process.env,
    signal = new AbortController().signal,
  } = given;
  const io = { stdout, stderr, env, signal, ask: given.ask, stdin: given.stdin ?? (() => process.stdin) };
  try {
    const { name, rest } = splitCommand(argv);
    const listing = name === undefined ? undefined : COMMANDS[name];
    if (name !== undefined && listing) return await callCommand(name, listing.summary, await listing.load(), rest, io);
    // The first word of a command of two is answered with the list.
    const isHalf = Object.keys(COMMANDS).some((known) => known.startsWith(`${argv[0]} `));
    overview(io).parse(isHalf ? argv.filter((word) => word === '--help' || word === '-h') : argv, { from: 'user' });
    return EXIT.done;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.wrongCall;
    throw error;
  }
}

/** As in dbt, flags may come before the command. */
function splitCommand(argv: readonly string[]): { name: string | undefined; rest: string[] } {
  if (argv[0] === 'help' && argv.length > 1) return splitCommand([...argv.slice(1), '--help']);
  const takeValues = new Set(commonOptions().flatMap(({ required, long, short }) => (required ? [long, short] : [])));
  const at = argv.findIndex((word, index) => !word.startsWith('-') && !(index > 0 && takeValues.has(argv[index - 1])));
  for (const count of at === -1 ? [] : [2, 1]) {
    const words = argv.slice(at, at + count).join(' ');
    const name = Object.keys(COMMANDS).find((known) => known === words || COMMANDS[known]?.aliases?.includes(words));
    if (name !== undefined) return { name, rest: argv.toSpliced(at, count) };
  }
  return { name: undefined, rest: [...argv] };
}

function newCommand(name: string, { stdout, stderr }: Io): Command {
  return new Command(name)
    .exitOverride()
    .configureOutput({ writeOut: (text) => stdout.write(text), writeErr: (text) => stderr.write(text) });
}

function examples(lines: readonly string[]): string {
  return `\nExample${lines.length > 1 ? 's' : ''}:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}

/** Answers `--help`, `--version` and a command that doesn't exist. */
function overview(io: Io): Command {
  const program = newCommand('wh', io)
    .description('Builds a warehouse from SQL models. Any day can be rerun, and bad data is never published.')
    .version(installedVersion(), '--version')
    .helpCommand(false)
    .addHelpText('after', examples(['wh init shop && cd shop && wh run', 'wh run --help']));
  for (const [name, { summary }] of Object.entries(COMMANDS)) program.addCommand(newCommand(name, io).summary(summary));
  return program;
}

async function callCommand(
  name: string,
  summary: string,
  spec: CommandSpec,
  argv: string[],
  io: Io,
): Promise<ExitCode> {
  const command = newCommand(`wh ${name}`, io).description(summary).addHelpText('after', examples(spec.examples));
  for (const argument of spec.arguments?.() ?? []) command.addArgument(argument);
  for (const option of [...(spec.options?.() ?? []), ...(spec.standsAlone ? [] : commonOptions())])
    command.addOption(option);
  command
    .allowExcessArguments()
    .parse(
      [
        ...(spec.standsAlone ? [] : argumentsFromEnvironment(command.options, io.env)),
        ...(spec.normalize?.(argv) ?? argv),
      ],
      { from: 'user' },
    );
  refuseExcess(command);

  const call = new Call(name, command.opts(), command.processedArgs.flat() as string[], io);
  call.argv = argv;
  try {
    const code = await spec.run(call);
    return io.signal.aborted && code !== EXIT.done ? EXIT.interrupted : code;
  } catch (error) {
    if (io.signal.aborted) return EXIT.interrupted;
    if (error instanceof WhError) call.out.diagnostics(error.diagnostics);
    else call.out.diagnostics([unexpected(error, call.options.debug === true)]);
    return EXIT.wrongCall;
  } finally {
    await call.end();
  }
}

function refuseExcess(command: Command): void {
  const word = command.args[command.registeredArguments.length];
  if (word === undefined || command.registeredArguments.at(-1)?.variadic) return;
  const flag = parseDay(word) === undefined ? '--select' : '--date';
  const fix = command.options.some(({ long }) => long === flag) ? `Did you mean ${flag} ${word}?` : 'See --help.';
  command.error(`error: ${command.name()} has no use for '${word}'. ${fix}`);
}

function unexpected(error: unknown, withStack: boolean): WhError['diagnostics'][number] {
  const fromSystem = error instanceof Error && 'syscall' in error;
  return {
    code: fromSystem ? 'system-error' : 'internal-error',
    message: messageOf(error),
    hint: fromSystem ? undefined : 'This is a fault in wh. Run again with --debug to see where it happened.',
    notes: withStack && error instanceof Error ? error.stack?.split('\n').slice(1) : undefined,
  };
}
