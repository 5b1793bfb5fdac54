import { statSync } from 'node:fs';
import { labelOf } from '../../compile/node.ts';
import { messageOf, WhError } from '../../diagnostics/diagnostic.ts';
import type { Work } from '../../engine/loader.ts';
import { findColumn } from '../../engine/relation.ts';
import { SqlError } from '../../engine/sql-error.ts';
import type { FileFormat } from '../../project/source-settings.ts';
import { Checks, isRefusedValue } from '../columns/checks.ts';
import { ColumnNames, declaredColumns } from '../columns/names.ts';
import type { RawTable } from '../columns/raw-table.ts';
import { mayHoldSpelledDates } from '../columns/spelled-dates.ts';
import { typedSelect } from '../columns/typed-select.ts';
import { findFiles } from '../find-files.ts';
import { isPersonal, locateInput, settingsOf, type Reading, type Store } from '../reading.ts';
import { withWorkFolder } from '../work-folder.ts';
import { knownColumns } from './expected-columns.ts';
import { folderColumns } from './folders.ts';
import { formatOf } from './format.ts';
import { openDelimited } from './grid/delimited.ts';
import type { Grid } from './grid/grid.ts';
import { gridTable } from './grid/table.ts';
import { encodingOf, firstLine, locateIn, readHead, textOf, type Input } from './input.ts';
import { jsonTable } from './json-lines.ts';
import { entriesOf } from './json-objects.ts';
import { linesTable } from './lines.ts';
import { parquetTable } from './parquet.ts';
import { unite } from './parts.ts';

const LARGE_BYTES = 500_000;
const TABLES = { jsonl: jsonTable, lines: linesTable, parquet: parquetTable };

export async function readFiles<T>(reading: Reading, store: Store<T>): Promise<T> {
  const { node, day } = reading;
  const { pattern, paths } = findFiles(node, day, reading);
  const { serde, allow_missing: allowsMissing } = settingsOf(node);
  if (paths.length === 0 && pattern !== '' && !allowsMissing) {
    throw new WhError({
      code: 'missing-file',
      message: `${labelOf(node)} has no file${reading.daily ? ` for ${day}` : ''}: nothing matches ${pattern}`,
      hint: 'Run again when the file has come. For a day without rows, give it a file with only the header.',
      location: locateInput(node, 'path'),
    });
  }
  return withWorkFolder(reading, async (work) => {
    const format = serde !== undefined || paths.length === 0 ? 'lines' : formatOf(reading, paths);
    const input = inputOf(reading, pattern, paths, work);
    const isGrid = format !== 'jsonl' && format !== 'lines' && format !== 'parquet';
    const grids = isGrid ? await openGrids(input, format) : [];
    const needsHeader = isGrid && (settingsOf(node).header ?? format !== 'hive');
    if (needsHeader ? grids.length === 0 : format === 'parquet' && input.paths.length === 0)
      throw emptyFile(reading, paths);

    let raw: RawTable | undefined;
    try {
      if (paths.length === 0) raw = await noTable(input);
      else if (serde !== undefined) raw = await (await import('./serde.ts')).serdeTable(input);
      else raw = await (isGrid ? gridTable(input, grids) : TABLES[format](input));
      return await store(
        await typedSelect(
          reading,
          { ...raw, isLarge: input.isLarge, hasSpelledDates: await hasSpelledDates(input, format) },
          input.checks,
        ),
      );
    } catch (error) {
      await throwIfRefused(input, raw, error);
      if (format !== 'parquet' && format !== 'xlsx' && serde === undefined && mayComeFromInput(input, error))
        await throwIfMalformed(input, grids);
      throw error instanceof SqlError ? unexplained(reading, pattern, error) : error;
    }
  });
}

async function noTable(input: Input): Promise<RawTable> {
  const united = await unite(input, [], knownColumns(input.reading));
  return { format: 'lines', ...united, locate: () => Promise.resolve(undefined) };
}

function inputOf(reading: Reading, pattern: string, paths: readonly string[], work: Work): Input {
  const sizes = paths.map((path) => statSync(path).size);
  const names = new ColumnNames(reading);
  const declared = declaredColumns(reading);
  const foldersOf: Input['foldersOf'] = (path) => {
    if (reading.node.kind === 'seed') return [];
    const columns = folderColumns(
      reading.project.root,
      pattern,
      path,
      (name) => findColumn(declared, name) !== undefined,
    );
    return columns.map(({ name, value }) => ({ name: names.of([name], locateIn(reading, path))[0] ?? name, value }));
  };
  return {
    reading,
    paths: paths.filter((_, index) => sizes[index] !== 0),
    isLarge: sizes.reduce((sum, size) => sum + size, 0) > LARGE_BYTES,
    encoding: encodingOf(reading),
    work,
    checks: new Checks(reading.session.dialect),
    names,
    foldersOf,
  };
}

async function hasSpelledDates(input: Input, format: FileFormat): Promise<boolean> {
  if (format === 'parquet' || format === 'lines' || format === 'xlsx') return format === 'xlsx';
  for (const path of input.paths) if (mayHoldSpelledDates(await readHead(input, path))) return true;
  return false;
}

async function openGrids(input: Input, format: Exclude<FileFormat, keyof typeof TABLES>): Promise<Grid[]> {
  const grids = [];
  for (const path of input.paths) {
    if (format === 'xlsx') grids.push(await (await import('./grid/workbook.ts')).openWorkbook(input, path));
    else grids.push(await openDelimited(input, path, format));
  }
  return grids.filter((grid) => grid !== undefined);
}

function emptyFile(reading: Reading, [path = '']: readonly string[]): WhError {
  return new WhError({
    code: 'empty-file',
    message: 'This file is empty: it lacks even the names of its columns.',
    hint: 'It may still be being written. A file without rows needs its header.',
    location: locateIn(reading, path),
  });
}

async function throwIfRefused(input: Input, raw: RawTable | undefined, error: unknown): Promise<void> {
  const refusal = input.checks.refusalIn(error);
  if (!refusal) return;
  // The lines of JSON are checked before there is a table of them.
  const location = await (raw?.locate(refusal) ?? firstLine(input, entriesOf, (line) => isRefusedValue(refusal, line)));
  throw new WhError({ ...refusal.diagnostic, location: location ?? locateInput(input.reading.node) });
}

/** Looking for a fault reads every file again, which isn't worth it where the cause is plainly another. */
function mayComeFromInput({ work }: Input, error: unknown): boolean {
  if (work.signal.aborted || (error instanceof WhError && !(error instanceof SqlError))) return false;
  return !/out of memory|no space left|interrupted/i.test(messageOf(error));
}

async function throwIfMalformed(input: Input, grids: readonly Grid[]): Promise<void> {
  for (const path of input.paths) for await (const _ of textOf(input, path));
  for (const grid of grids) for await (const _ of grid.rows());
}

/** The engine's own words, without its advice on options that aren't wh's. */
function unexplained({ node }: Reading, pattern: string, error: SqlError): WhError {
  const [cause = ''] = (isPersonal(node) ? error.message : error.report).split(/\n\s*Possible (?:fix|solution)/i);
  return new WhError({
    code: 'load-failed',
    message: `Can't load ${pattern}: ${cause.trim()}`,
    location: locateInput(node),
  });
}
