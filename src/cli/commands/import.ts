import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Argument, InvalidArgumentError, Option } from 'commander';
import { isTimeZone, type Day } from '../../calendar/day.ts';
import { messageOf, WhError } from '../../diagnostics/diagnostic.ts';
import type { Call, CommandSpec } from '../call.ts';
import { EXIT, type ExitCode } from '../io.ts';
import { dayOption } from '../options.ts';
import { assignment, repeatable } from './hive.ts';
import { projectName } from './init.ts';

interface ImportOptions {
  readonly daily: readonly string[];
  readonly firstDay: readonly string[];
  readonly ddl: readonly string[];
  readonly set: readonly string[];
  readonly startDate: Day;
  readonly endDate?: Day;
  readonly timezone?: string;
  readonly root?: string;
  readonly exported?: string;
  readonly out: string;
}

function checkLine(line: string): void {
  for (const [, pattern = ''] of line.matchAll(/(?<!\$)\{day:([^}]*)\}/g))
    if (!/^(?:yyyy|yy|MM|dd|[-/_.])+$/.test(pattern))
      throw new InvalidArgumentError('Make the format of yyyy, MM and dd, as in {day:yyyyMMdd}.');
}

export const importHive: CommandSpec<ImportOptions> = {
  examples: [
    'wh import hive scripts --start-date 2024-02-28 --out shop',
    "wh import hive --daily 'nightly.sh {day}' --first-day 'nightly.sh {day} first' --start-date 2024-02-28 --out shop",
  ],
  standsAlone: true,
  arguments: () => [new Argument('[folder]', 'the scripts, from which --daily, --first-day and --ddl are worked out')],
  options: () => [
    repeatable(
      '--daily <line>',
      'what the scheduler runs each night, with {day} or {day:yyyyMMdd} for the day',
      checkLine,
    ),
    repeatable('--first-day <line>', 'what it runs instead on the first day', checkLine),
    repeatable('--ddl <file>', 'DDL that no script runs'),
    assignment('--set <name=value>', "a variable of the scheduler's environment"),
    dayOption('--start-date <day>', 'the first day').makeOptionMandatory(),
    dayOption('--end-date <day>', 'the last day (default: always yesterday)'),
    new Option('--timezone <zone>', "the zone that Hive ran in (default: $TZ, or the machine's)"),
    new Option('--root <dir>', 'the folder that stands for HDFS (default: $WH_HDFS_ROOT)'),
    new Option('--exported <dir>', 'the tables as Hive had them after the first day, to start from'),
    new Option('--out <dir>', 'a new or empty folder for the project').makeOptionMandatory(),
    new Option('--debug').hideHelp(),
  ],
  run,
};

function refuse(message: string, hint?: string): never {
  throw new WhError({ code: 'import-failed', message, hint });
}

function existingFolder(path: string | undefined): string | undefined {
  if (path && !statSync(path, { throwIfNoEntry: false })?.isDirectory()) refuse(`There is no folder ${path}.`);
  return path ? resolve(path) : undefined;
}

async function run({ options, args, io, out }: Call<ImportOptions>): Promise<ExitCode> {
  const { startDate, endDate } = options;
  const project = resolve(options.out);
  if (existsSync(project) && (!statSync(project).isDirectory() || readdirSync(project).length > 0))
    refuse(`${options.out} isn't empty, so nothing was written.`, 'Name a new or empty folder with --out.');
  if (args[0] === undefined && options.daily.length === 0)
    refuse('There are no scripts to import.', "Name their folder, or give the scheduler's line with --daily.");
  if (endDate !== undefined && endDate < startDate) refuse('--end-date is before --start-date.');
  const environment = Object.fromEntries(
    options.set.map((pair) => [pair.slice(0, pair.indexOf('=')), pair.slice(pair.indexOf('=') + 1)]),
  );
  const timeZone =
    options.timezone ??
    environment['TZ'] ??
    (io.env['TZ']?.replace(/^:/, '') || new Intl.DateTimeFormat().resolvedOptions().timeZone);
  if (!isTimeZone(timeZone))
    refuse(`There is no time zone ${timeZone}.`, 'Give --timezone a name such as Asia/Shanghai.');

  const stage = await import('../../import/index.ts');
  const { files, findings, tables, lostTables } = stage.importHive({
    ...{
      daily: options.daily,
      firstDay: options.firstDay,
      ddl: options.ddl,
      startDate,
      endDate,
      timeZone,
      environment,
    },
    name: projectName(project),
    folder: existingFolder(args[0]),
    root: existingFolder(options.root ?? io.env['WH_HDFS_ROOT']),
    exported: existingFolder(options.exported),
  });
  const list = (title: string, kind: 'lost' | 'assumed'): string =>
    [title, ...findings.of(kind).map((finding) => `  ${stage.findingLine(finding)}`)].join('\n');
  const isWhole = findings.of('lost').length === 0;
  if (findings.of('assumed').length > 0) out.info(list('Assumed:', 'assumed'));
  if (!isWhole) out.failure(list('Left out:', 'lost'));
  if (tables + lostTables === 0)
    refuse('The scripts make no Hive table, so nothing was written.', 'Check the arguments in --daily.');
  write(project, files);
  out.info(
    `Imported ${tables} of ${tables + lostTables} tables, in the zone ${timeZone}. ${join(options.out, stage.REPORT_FILE)} says what became what.`,
  );
  return isWhole ? EXIT.done : EXIT.failed;
}

function write(project: string, files: Readonly<Record<string, string>>): void {
  try {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(project, path)), { recursive: true });
      writeFileSync(join(project, path), text, { flag: 'wx' });
    }
  } catch (error) {
    refuse(`Can't write the project: ${messageOf(error)}.`);
  }
}
