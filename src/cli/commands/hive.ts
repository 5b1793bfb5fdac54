import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import { WhError } from '../../diagnostics/diagnostic.ts';
import type { SourceFile } from '../../diagnostics/location.ts';
import type { HiveShell } from '../../hive/index.ts';
import type { Call, CommandSpec } from '../call.ts';
import { EXIT, type ExitCode } from '../io.ts';

export interface HiveOptions {
  readonly e?: string;
  readonly f?: string;
  readonly i: readonly string[];
  readonly silent?: boolean;
  readonly verbose?: boolean;
  readonly hivevar: readonly string[];
  readonly hiveconf: readonly string[];
  readonly define: readonly string[];
  readonly root?: string;
  /** Files, and Hive databases. */
  readonly databases: readonly string[];
}

export function repeatable(flags: string, description: string, check = (_value: string): void => undefined): Option {
  return new Option(flags, description).default([], 'none').argParser((value, earlier: readonly string[]) => {
    check(value);
    return [...earlier, value];
  });
}

export function assignment(flags: string, description: string): Option {
  return repeatable(flags, description, (value) => {
    if (!value.includes('=')) throw new InvalidArgumentError('Write it as name=value.');
  });
}

export const hive: CommandSpec<HiveOptions> = {
  examples: [`wh hive -e 'select count(*) from shop.orders'`, 'wh hive --hivevar day=2024-02-28 -f nightly.hql'],
  standsAlone: true,
  // Hive takes its long flags with one dash too.
  normalize: (argv) =>
    argv.map((word, at) =>
      argv[at - 1] === '-e' ? word : word.replace(/^-(hiveconf|hivevar|define|database)$/, '--$1'),
    ),
  options: () => [
    new Option('-e <sql>', 'statements to run').conflicts('f'),
    new Option('-f <file>', 'a script to run; without -e or -f, it is read from standard input'),
    repeatable('-i <file>', 'a script to run first, in place of ~/.hiverc'),
    new Option('-S, --silent', 'print only rows and errors'),
    new Option('-v, --verbose', 'print each statement after it has run'),
    assignment('--hivevar <name=value>', 'a value for ${name} and ${hivevar:name}'),
    assignment('-d, --define <name=value>', 'the same'),
    assignment('--hiveconf <name=value>', 'a setting, which is also ${hiveconf:name}'),
    Object.assign(
      repeatable(
        '--database <file>',
        'the DuckDB file (default: $WH_DATABASE or hive.duckdb); a plain name is a Hive database to use',
      ),
      {
        attributeName: () => 'databases',
      },
    ),
    new Option('--root <dir>', 'the folder that stands for HDFS (default: $WH_HDFS_ROOT)'),
    new Option('--debug').hideHelp(),
  ],
  run,
};

async function run(call: Call<HiveOptions>): Promise<ExitCode> {
  const { options, io } = call;
  const [{ HiveShell, readScript, Refusal }, { HiveHost }] = await Promise.all([
    import('../../hive/index.ts'),
    import('../hive-host.ts'),
  ]);
  const isName = (word: string): boolean => /^\w+$/.test(word) && !existsSync(word);
  const file = options.databases.findLast((word) => !isName(word)) ?? (io.env['WH_DATABASE'] || 'hive.duckdb');
  const root = options.root ?? (io.env['WH_HDFS_ROOT'] || undefined);
  if (root !== undefined && !existsSync(root))
    throw new WhError({ code: 'no-root', message: `The folder ${root}, which is to stand for HDFS, doesn't exist.` });
  const host = new HiveHost(call, resolve(file), root && resolve(root));
  const shell = new HiveShell(host);

  const ownStart = join(io.env['HOME'] ?? homedir(), '.hiverc');
  const scripts: SourceFile[] = [
    ...options.databases.filter(isName).map((name) => ({ path: '--database', text: `use ${name}` })),
    ...(options.i.length === 0 && existsSync(ownStart) ? [ownStart] : options.i).map(readScript),
    ...(options.e === undefined ? [] : [{ path: '-e', text: options.e }]),
    ...(options.f === undefined ? [] : [readScript(options.f)]),
  ];
  try {
    for (const [prefix, pairs] of [
      ['hiveconf', options.hiveconf],
      ['hivevar', [...options.define, ...options.hivevar]],
    ] as const) {
      for (const pair of pairs)
        shell.settings.set(`${prefix}:${pair.slice(0, pair.indexOf('='))}`, pair.slice(pair.indexOf('=') + 1));
    }
    const readsInput = options.e === undefined && options.f === undefined;
    const input = readsInput ? io.stdin?.() : undefined;
    // The whole script is read before the database is opened, since the program that writes it may be using that.
    if (input && !input.isTTY)
      scripts.push({ path: 'standard input', text: await (await import('node:stream/consumers')).text(input) });
    for (const script of scripts) await shell.run(script);
    if (input?.isTTY) await converse(call, shell, input, () => host.flush());
    return EXIT.done;
  } catch (error) {
    if (error instanceof Refusal) throw new WhError({ code: 'hive-refused', message: error.message, hint: error.hint });
    if (!(error instanceof WhError) || io.signal.aborted) throw error;
    host.close();
    call.out.diagnostics(error.diagnostics);
    return EXIT.failed;
  } finally {
    host.close();
  }
}

/** At a terminal, each entry runs when a line ends with a semicolon, and a failure doesn't end the session. */
async function converse(
  call: Call<HiveOptions>,
  shell: HiveShell,
  input: NodeJS.ReadableStream,
  flush: () => void,
): Promise<void> {
  const { createInterface } = await import('node:readline');
  const lines = createInterface({ input, output: process.stderr, prompt: 'hive> ', signal: call.io.signal });
  let text = '';
  lines.prompt();
  for await (const line of lines) {
    text += `${line}\n`;
    if (line.trimEnd().endsWith(';')) {
      await shell.run({ path: 'standard input', text }).catch((error: unknown) => {
        if (!(error instanceof WhError)) throw error;
        call.out.diagnostics(error.diagnostics);
      });
      flush();
      text = '';
    }
    if (shell.hasQuit) break;
    lines.setPrompt(text === '' ? 'hive> ' : '    > ');
    lines.prompt();
  }
  lines.close();
}
