import { InvalidArgumentError, Option } from 'commander';
import { type Day, parseDay } from '../calendar/day.ts';

export interface CommonOptions {
  readonly projectDir?: string;
  readonly target?: string;
  /** Only of a command that has `environmentOption`. */
  readonly env?: string;
  readonly vars?: string;
  readonly threads?: number;
  readonly database?: string;
  readonly profilesDir?: string;
  readonly profile?: string;
  readonly targetPath?: string;
  readonly quiet?: boolean;
  readonly debug?: boolean;
  readonly logFormat?: 'text' | 'json';
  readonly logLevel?: 'debug' | 'info' | 'warn' | 'error' | 'none';
  readonly useColors?: boolean;
  readonly writeJson?: boolean;
  readonly partialParse?: boolean;
  readonly warnError?: boolean;
  readonly warnErrorOptions?: string;
}

export function commonOptions(): Option[] {
  const everywhere = [
    new Option('--project-dir <dir>', 'the project, if it is not the current folder'),
    new Option('-t, --target <name>', 'the target to use in place of the default one'),
    new Option('--vars <yaml>', "values for var(), as in '{raw_dir: feeds}'"),
    new Option('--threads <count>', 'how many steps may run at once').argParser(wholeNumber(1)),
    new Option('--database <file>', "a DuckDB file to use in place of the target's"),
    new Option('-q, --quiet', 'print only results, warnings and errors'),
    new Option('-d, --debug', 'print what templates log, too'),
    new Option('--log-format <format>', 'json gives one event a line').choices(['text', 'json']),
    new Option('--warn-error', 'treat warnings as errors'),
    new Option('--warn-error-options <yaml>', "which warnings, as in '{error: [empty-selector]}'"),
    new Option('--profiles-dir <dir>', 'where profiles.yml is'),
    new Option('--profile <name>', "the profile to use in place of the project's"),
    new Option('--target-path <dir>', 'where compiled SQL and artifacts go'),
  ];
  // Scripts written for dbt pass these.
  const fromDbt = [
    new Option('--log-level <level>').choices(['debug', 'info', 'warn', 'error', 'none']),
    ...['use-colors', 'write-json', 'partial-parse'].flatMap((name) => [
      new Option(`--${name}`),
      new Option(`--no-${name}`),
    ]),
    // What these ask for is always so.
    new Option('--no-version-check'),
    new Option('--no-send-anonymous-usage-stats'),
  ];
  return [
    ...everywhere.map((option) => option.helpGroup('Everywhere:')),
    ...fromDbt.map((option) => option.hideHelp()),
  ];
}

export function environmentOption(description = 'work in this environment, which lies over production'): Option {
  return new Option('--env <name>', description);
}

export interface SelectionOptions {
  readonly select?: string[];
  readonly models?: string[];
  readonly exclude?: string[];
  readonly selector?: string;
  readonly resourceType?: string[];
  readonly excludeResourceType?: string[];
  readonly indirectSelection?: 'eager' | 'cautious' | 'buildable' | 'empty';
  readonly state?: string;
}

export function selectionOptions(): Option[] {
  return [
    new Option('-s, --select <selectors...>', 'the nodes to include, as in: dim+ tag:nightly'),
    new Option('-m, --models <selectors...>').hideHelp(),
    new Option('--exclude <selectors...>', 'the nodes to leave out'),
    new Option('--selector <name>', 'a selection from selectors.yml'),
    new Option('--resource-type <types...>', 'only nodes of these types'),
    new Option('--exclude-resource-type <types...>', 'no nodes of these types'),
    new Option('--indirect-selection <mode>', 'which tests come with a selected node').choices([
      'eager',
      'cautious',
      'buildable',
      'empty',
    ]),
    new Option('--state <dir>', 'the folder of an earlier manifest.json, for state: and --defer'),
  ].map((option) => option.helpGroup('Selecting:'));
}

export function dayOption(flags: string, description: string): Option {
  return new Option(flags, description).argParser((text): Day => {
    const day = parseDay(text);
    if (day === undefined) throw new InvalidArgumentError('Write a day that exists, as 2022-06-08 or 20220608.');
    return day;
  });
}

export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (/^-?\d+$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} up.`);
  };
}
