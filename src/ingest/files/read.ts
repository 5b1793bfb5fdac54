import { statSync } from 'node:fs';
import { labelOf } from '../../compile/node.ts';
import { messageOf, WhError } from '../../diagnostics/diagnostic.ts';
import { SqlError } from '../../engine/sql-error.ts';
import { formatOfName, type SourceSettings } from '../../project/source-settings.ts';
import { Checks, isRefusedValue } from '../columns/checks.ts';
import type { RawTable } from '../columns/raw-table.ts';
import { typedSelect } from '../columns/typed-select.ts';
import { findFiles } from '../find-files.ts';
import { locateInput, settingsOf, type Reading, type Store } from '../reading.ts';
import { withWorkFolder } from '../work-folder.ts';
import { checkRows, delimitedTable, readParts, type Part } from './delimited.ts';
import { encodingOf, firstLine, locateIn, textOf, type Input } from './input.ts';
import { jsonTable } from './json-lines.ts';
import { linesTable } from './lines.ts';
import { parquetTable } from './parquet.ts';

type Format = NonNullable<SourceSettings['format']>;

const LARGE_BYTES = 500_000;

export async function readFiles<T>(reading: Reading, store: Store<T>): Promise<T> {
  const { node, day } = reading;
  const { pattern, paths } = findFiles(node, day, reading);
  if (paths.length === 0) {
    throw new WhError({
      code: 'missing-file',
      message: `${labelOf(node)} has no file${reading.daily ? ` for ${day}` : ''}: nothing matches ${pattern}`,
      hint: 'Run again when the file has come. For a day without rows, give it a file with only the header.',
      location: locateInput(node, 'path'),
    });
  }
  const format = formatOf(reading, paths);
  const sizes = paths.map((path) => statSync(path).size);
  const filled = paths.filter((_, index) => sizes[index] !== 0);
  const isLarge = sizes.reduce((sum, size) => sum + size) > LARGE_BYTES;
  return withWorkFolder(reading, async (work) => {
    const checks = new Checks(reading.session.dialect);
    const input = { reading, paths: filled, encoding: encodingOf(reading), work, checks };
    const isDelimited = format === 'csv' || format === 'tsv' || format === 'hive';
    const parts = isDelimited ? await readParts(input, format) : [];
    const needsHeader = isDelimited && (settingsOf(node).header ?? format !== 'hive');
    if (needsHeader ? parts.length === 0 : format === 'parquet' && filled.length === 0) throw emptyFile(reading, paths);

    let raw: RawTable | undefined;
    try {
      raw = await (isDelimited ? delimitedTable(input, parts) : TABLES[format](input));
      return await store(await typedSelect(reading, { ...raw, isLarge }, checks));
    } catch (error) {
      await throwIfRefused(input, raw, error);
      if (format !== 'parquet' && mayComeFromInput(input, error)) await throwIfMalformed(input, parts);
      throw error instanceof SqlError ? unexplained(reading, pattern, error) : error;
    }
  });
}

const TABLES = { jsonl: jsonTable, lines: linesTable, parquet: parquetTable };

function formatOf({ node }: Reading, paths: readonly string[]): Format {
  const settings = settingsOf(node);
  if (settings.format) return settings.format;
  const found = new Set(
    paths.map((path) => formatOfName(path) ?? (settings.delimiter === undefined ? plainFormat(path) : 'csv')),
  );
  const [format] = found;
  if (format && found.size === 1) return format;
  throw new WhError({
    code: 'unknown-format',
    message: `The names of the files of ${labelOf(node)} don't say what one format they have.`,
    notes: paths.slice(0, 3),
    hint: 'Set format to csv, tsv, jsonl, parquet, lines or hive, or narrow the path.',
    location: locateInput(node, 'path'),
  });
}

function plainFormat(path: string): Format | undefined {
  return /\.(?:log|txt)(?:\.gz)?$/i.test(path) ? 'lines' : undefined;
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
  let location;
  if (refusal.spot === 'line') location = await firstLine(input, (line) => isRefusedValue(refusal, line));
  else if (refusal.spot === 'inside a field')
    location = await firstLine(input, (line) => holdsMember(line, refusal.value));
  else location = await raw?.locate(refusal);
  throw new WhError({ ...refusal.diagnostic, location: location ?? locateInput(input.reading.node) });
}

function holdsMember(line: string, value: string): boolean {
  return line.includes(JSON.stringify(value)) || line.split(/[\s,:[\]{}]+/).includes(value);
}

/** Looking for a fault reads every file again, which isn't worth it where the cause is plainly another. */
function mayComeFromInput({ work }: Input, error: unknown): boolean {
  if (work.signal.aborted || (error instanceof WhError && !(error instanceof SqlError))) return false;
  return !/out of memory|no space left|interrupted/i.test(messageOf(error));
}

async function throwIfMalformed(input: Input, parts: readonly Part[]): Promise<void> {
  for (const path of input.paths) for await (const _ of textOf(input, path));
  await checkRows(input, parts);
}

/** The engine's own words, without its advice on options that aren't wh's. */
function unexplained({ node }: Reading, pattern: string, error: SqlError): WhError {
  const [cause = ''] = error.message.split(/\n\s*Possible (?:fix|solution)/i);
  return new WhError({
    code: 'load-failed',
    message: `Can't load ${pattern}: ${cause.trim()}`,
    location: locateInput(node),
  });
}
