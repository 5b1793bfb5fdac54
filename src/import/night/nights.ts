// Reads the first night, and each different night that can follow it.
import { resolve } from 'node:path';
import type { Day } from '../../calendar/day.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import type { Location, SourceFile } from '../../diagnostics/location.ts';
import { localPath } from '../../hive/index.ts';
import { Findings } from '../findings.ts';
import type { ProgramCall } from '../shell/context.ts';
import { evaluate, type Evaluation } from '../shell/evaluate.ts';
import { Files } from '../shell/files.ts';
import { hasDay } from '../symbols.ts';
import { follow, newSession } from './calls.ts';
import { takeExport } from './exported.ts';
import { feedSelect, fileFeed, isReadable } from './feeds.ts';
import type { Catalog, Tonight } from './session.ts';
import { attempt, runScript, type Script } from './statements.ts';
import { fullName, writesTo, type Night, type Read, type Table } from './warehouse.ts';

/** What the scheduler does. */
export interface Schedule {
  readonly daily: readonly SourceFile[];
  /** With none, the first day is like any other. */
  readonly firstDay: readonly SourceFile[];
  /** Paths. */
  readonly ddl: readonly string[];
  readonly environment: Readonly<Record<string, string>>;
  /** The folder of the tables as they stood after the first day. */
  readonly exported: string | undefined;
}

const MAX_KINDS_OF_NIGHT = 8;

/** The first night comes first. */
export function readNights(schedule: Schedule, catalog: Catalog): Night[] {
  const { symbols, findings } = catalog;
  const setting = { symbols, findings, timeZone: catalog.timeZone, environment: schedule.environment };
  const first = evaluate(schedule.firstDay.length > 0 ? schedule.firstDay : schedule.daily, symbols.firstDay, setting);
  const later: Evaluation[] = [];
  const isCovered = (day: Day): boolean =>
    later.some(({ conditions }) => conditions.every((condition) => condition.holdsOn(day)));
  for (let day; (day = symbols.laterDays.find((each) => !isCovered(each)));) {
    if (later.length === MAX_KINDS_OF_NIGHT)
      throw new WhError({
        code: 'too-many-nights',
        message: `The scripts take more than ${MAX_KINDS_OF_NIGHT} different paths, depending on the day.`,
        hint: 'Import them in parts.',
      });
    later.push(evaluate(schedule.daily, day, setting));
  }

  // A file of DDL often ends in a copy of the script's insert, so it takes a first reading to know what to pass over.
  const trial = { ...catalog, findings: new Findings(), known: new Map(), macros: new Map() };
  const tried = schedule.ddl.length > 0 ? read(schedule, first, later, trial, () => false) : [];
  const scripted = new Set(
    tried.flatMap(({ writes, tables }) =>
      [...writes.keys(), ...[...tables.values()].filter(({ fault }) => fault)].map(fullName),
    ),
  );
  const nights = read(schedule, first, later, catalog, (targets, place) => {
    if (!targets.some((name) => scripted.has(name))) return true;
    findings.add('skipped', 'A statement that no script runs, for a table that the scripts fill.', place);
    return false;
  });
  const [opening, ...others] = nights;
  if (opening) finish(opening, others, schedule, catalog);
  return nights;
}

function read(
  schedule: Schedule,
  first: Evaluation,
  later: readonly Evaluation[],
  catalog: Catalog,
  takes: Script['takes'],
): Night[] {
  const opening: Night = { isFirst: true, condition: 'is_first_day()', writes: new Map(), tables: new Map() };
  const tonight = newTonight(opening, catalog);
  for (const path of schedule.ddl) runDdl(path, schedule, tonight, takes);
  for (const call of first.calls) follow(call, tonight);
  const columns = (): string => JSON.stringify([...opening.tables.values()].map((table) => table.columns));
  const before = columns();
  let others = later.map((evaluation) => laterNight(evaluation, opening, catalog));
  // A table that is made anew each night may have changed its types, and what read it must see those that it keeps.
  if (columns() !== before) others = later.map((evaluation) => laterNight(evaluation, opening, catalog));
  // The night that most days have is mostly found first, and needs no condition.
  return [opening, ...others.reverse()];
}

function laterNight({ calls, conditions }: Evaluation, opening: Night, catalog: Catalog): Night {
  const condition = [...new Set(conditions.map(({ expression }) => expression))].join(' and ');
  const tables = new Map([...opening.tables].filter(([name]) => !hasDay(name)));
  const night: Night = { isFirst: false, condition, writes: new Map(), tables };
  const tonight = newTonight(night, catalog);
  for (const call of calls) follow(call, tonight);
  const message = 'This statement fills it on the second night, and never again. Move it to the first day.';
  for (const [table, location] of tonight.madeOnce)
    if (tables.get(fullName(table)) === table) table.fault ??= { message, location };
  return night;
}

function newTonight(night: Night, catalog: Catalog): Tonight {
  return { catalog, night, deliveries: new Map(), tested: new Set(), dropped: new Map(), madeOnce: new Map() };
}

function plainCall(location: Location, { environment }: Schedule, files: Files): ProgramCall {
  const script = { path: location.file, text: '' };
  return {
    program: 'hive',
    args: [],
    input: undefined,
    script,
    location,
    folder: process.cwd(),
    environment,
    files,
    doubt: undefined,
  };
}

function runDdl(path: string, schedule: Schedule, tonight: Tonight, takes: Script['takes']): void {
  const files = new Files(tonight.catalog.findings);
  const file = files.read(resolve(path));
  if (!file) throw new WhError({ code: 'no-ddl', message: `There is no file ${path}.` });
  const call = plainCall({ file: file.path }, schedule, files);
  const session = newSession(tonight, call);
  for (const [name, value] of Object.entries(schedule.environment))
    for (const kind of ['hivevar', 'hiveconf']) session.settings.set(`${kind}:${name}`, value);
  runScript({ text: file.text, file, call, takes }, session);
  for (const [name, macro] of session.macros) tonight.catalog.macros.set(name, macro);
}

/** Settles what could be known only once every night had been read. */
function finish(opening: Night, others: readonly Night[], schedule: Schedule, catalog: Catalog): void {
  const nights = [opening, ...others];
  const call = plainCall({ file: '' }, schedule, new Files(catalog.findings));
  const session = newSession(newTonight(opening, catalog), call);
  const tables = new Set(nights.flatMap((night) => [...night.tables.values()]).filter(({ kind }) => kind === 'table'));
  const isFilled = (table: Table): boolean =>
    nights.some((night) => writesTo(table, night).some(({ kind }) => kind !== 'delete'));
  const unfilled = [...tables].filter((table) => !isFilled(table) && !table.fault);
  if (schedule.exported !== undefined) opening.writes.clear();

  for (const table of tables) {
    const { location, place } = table;
    if (schedule.exported !== undefined && !table.fault && takeExport(table, schedule.exported, session)) continue;
    if (
      unfilled.includes(table) &&
      location !== undefined &&
      table.partitionColumns.length === 0 &&
      isReadable(table)
    ) {
      attempt([table], call, place, session, () => {
        table.definition = feedSelect(table, fileFeed(table, localPath(location, catalog.root), true), session);
      });
    } else if (unfilled.includes(table))
      catalog.findings.add('assumed', `${fullName(table)} is empty, since no script fills it.`, place);
    else if (schedule.exported !== undefined && !table.fault)
      catalog.findings.add(
        'assumed',
        `${catalog.symbols.shown(fullName(table))} is empty on the first day, since the export lacks it.`,
      );
  }
  for (const night of nights) {
    const isFinal = ({ table, version, expansion }: Read): boolean =>
      expansion
        ? readsOf(expansion, night).every(isFinal) && night.tables.get(fullName(table)) === table
        : version === writesTo(table, night).length &&
          (table.kind === 'feed' || night.tables.get(fullName(table)) === table);
    // A view that is read before its tables are complete stands for its query at that moment.
    const early = [...night.writes.keys()]
      .flatMap((table) => readsOf(table, night))
      .filter((each) => each.expansion && !isFinal(each));
    for (const each of early) Object.assign(each, { table: each.expansion, version: 1 });
  }
}

function readsOf(table: Table, night: Night): Read[] {
  return writesTo(table, night).flatMap((write) => (write.kind === 'delete' ? [] : write.select.reads));
}
