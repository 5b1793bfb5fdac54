import { Option } from 'commander';
import type { Day } from '../calendar/day.ts';
import type { DayRange } from '../plan/days.ts';
import { dayOption, type SelectionOptions } from './options.ts';

export interface DayOptions extends DayRange {
  readonly date?: Day;
}

export interface RunOptions extends SelectionOptions, DayOptions {
  readonly dryRun?: boolean;
  readonly fullRefresh?: boolean;
  readonly discardHistory?: boolean;
  readonly reload?: boolean;
  readonly skipTests?: boolean;
  readonly empty?: boolean;
  readonly eventTimeStart?: string;
  readonly eventTimeEnd?: string;
  readonly failFast?: boolean;
  readonly storeFailures?: boolean;
  readonly defer?: boolean;
  readonly deferState?: string;
  readonly favorState?: boolean;
}

export function dayOptions(): Option[] {
  return [
    dayOption('--date <day>', 'this day, as 2022-06-08 or 20220608').conflicts(['from', 'to']),
    dayOption('--from <day>', 'the first of several days'),
    dayOption('--to <day>', 'the last of them'),
  ].map((option) => option.helpGroup('Days:'));
}

export function dayRangeOf({ date, from, to }: DayOptions): DayRange {
  return { from: date ?? from, to: date ?? to };
}

export function buildOptions(): Option[] {
  return [
    new Option('--dry-run', 'print the steps and the reason for each, and do none'),
    new Option('-f, --full-refresh', 'make the tables anew, with all their days'),
    new Option('--discard-history', 'build days again though their inputs no longer tell them'),
    new Option('--reload', 'build the given days from what their inputs hold today'),
    new Option('--skip-tests', 'publish without testing'),
    new Option('--empty', 'build from no rows, to try the SQL'),
    new Option('--event-time-start <time>', 'where microbatch models begin'),
    new Option('--event-time-end <time>', 'where they end, not included'),
  ];
}

export function testOptions(): Option[] {
  return [
    new Option('-x, --fail-fast', 'start nothing more after a failure'),
    new Option('--no-fail-fast').hideHelp(),
    new Option('--store-failures', "keep each test's failing rows in a table"),
    new Option('--defer', 'read what is not built here from the environment of --state'),
    new Option('--no-defer').hideHelp(),
    new Option('--defer-state <dir>', 'another folder than --state to defer to'),
    new Option('--favor-state', 'defer even where this environment has the table'),
  ];
}
