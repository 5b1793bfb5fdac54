import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { labelOf } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import { cellToText } from '../../engine/result.ts';
import { isRefusedValue, type Refusal } from '../columns/checks.ts';
import { ColumnNames } from '../columns/names.ts';
import type { RawTable } from '../columns/raw-table.ts';
import { isPersonal, settingsOf } from '../reading.ts';
import { knownColumns } from './expected-columns.ts';
import { findLines, firstLine, locateIn, type Input } from './input.ts';
import { selectLines } from './lines.ts';

export async function jsonTable(input: Input): Promise<RawTable> {
  const { reading } = input;
  const { loader } = reading.session;
  const objects = await selectObjects(input);
  const keys = (await loader.jsonKeys(objects)).filter(({ name }) => name !== '');
  const columnOfKey = new ColumnNames(reading).of(keys.map(({ name }) => name));
  const names = [...new Set([...knownColumns(reading), ...columnOfKey])];
  const keysOf = (column: string | undefined): typeof keys => keys.filter((_, index) => columnOfKey[index] === column);

  const values = names.map((name, index) => {
    const spellings = keysOf(name).map((key) => `object.c${keys.indexOf(key)}`);
    return `${oneOf(input, spellings, name, index)} as c${index}`;
  });
  const fields =
    keys.length === 0
      ? objects
      : loader.jsonFields(
          objects,
          keys.map(({ name }) => name),
        );
  return {
    format: 'json',
    sql: `select ${values.join(', ')} from (${fields}) as object`,
    fields: names.map((name) => ({ name, type: keysOf(name).some((key) => key.holdsText) ? 'varchar' : undefined })),
    locate: (refusal) =>
      firstLine(input, (line) => {
        const column = typeof refusal.spot === 'number' ? names[refusal.spot] : undefined;
        const object = parseJson(line) as Record<string, unknown> | undefined;
        return keysOf(column).some((key) => isRefusedJson(refusal, object?.[key.name]));
      }),
  };
}

/** Keys that differ only in letter case are one column, so a line may give a value to only one of them. */
function oneOf({ checks }: Input, spellings: readonly string[], name: string, index: number): string {
  if (spellings.length <= 1) return spellings[0] ?? 'cast(null as string)';
  const value = `coalesce(${spellings.join(', ')})`;
  const refusal = checks.refuse(value, {
    spot: index,
    describe: () => ({
      code: 'repeated-column',
      message: `This line has different values for "${name}" under keys that differ only in letter case or spaces.`,
      hint: 'Load the file with format: lines, and take the keys out in a model.',
    }),
  });
  return `case when ${spellings.map((other) => `${other} <> ${value}`).join(' or ')} then ${refusal} else ${value} end`;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function isRefusedJson(refusal: Refusal, value: unknown): boolean {
  if (value === undefined) return false;
  if (typeof value === 'string') return isRefusedValue(refusal, value);
  return isDeepStrictEqual(value, parseJson(refusal.value)) || isRefusedValue(refusal, JSON.stringify(value));
}

/** The lines that are JSON objects. Any other that isn't blank fails the load, unless it may be skipped. */
async function selectObjects(input: Input): Promise<string> {
  const { session, node } = input.reading;
  const { sql } = session.loader;
  const lines = `(${await selectLines(input)}) as lines where not ${sql.matches('line', String.raw`\s*`)}`;
  const isObject = sql.isJsonObject('line');
  const { max_bad_lines: limit = 0 } = settingsOf(node);
  if (limit > 0) {
    const { rows } = await session.query(`select line from ${lines} and not ${isObject} limit ${limit + 1}`);
    await keepBadLines(input, new Set(rows.map(([line = null]) => cellToText(line))), limit);
    return `select line from ${lines} and ${isObject}`;
  }
  const refusal = input.checks.refuse('line', {
    spot: 'line',
    describe: (line) => ({
      code: 'bad-json-line',
      message: `This line isn't a JSON object${isPersonal(node) ? '.' : `: ${JSON.stringify(line)}`}`,
      hint: 'The file needs one object on each line. To skip bad lines and keep them for inspection, set max_bad_lines.',
    }),
  });
  return `select case when ${isObject} then line else ${refusal} end as line from ${lines}`;
}

/** Writes the bad lines to a file, which outlives a load that is rolled back, and fails if they are too many. */
async function keepBadLines(input: Input, texts: ReadonlySet<string>, limit: number): Promise<void> {
  const { reading } = input;
  const name = `${encodeURIComponent(labelOf(reading.node))}${reading.daily ? `.${reading.day}` : ''}.jsonl`;
  const path = join(reading.project.targetPath, 'rejected', name);
  rmSync(path, { force: true });
  if (texts.size === 0) return;

  const bad = [];
  for await (const { text, location } of findLines(input, (line) => texts.has(line))) {
    if (bad.push({ file: location.file, line: location.line, text }) > limit) break;
  }
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, bad.map((line) => `${JSON.stringify(line)}\n`).join(''));

  const location = bad[0] && { file: bad[0].file, line: bad[0].line };
  const kept = { code: 'bad-json-line', notes: [`They are kept in ${locateIn(reading, path).file}.`], location };
  if (bad.length > limit) {
    const message = `The lines that aren't JSON objects are more than the ${limit} that max_bad_lines allows.`;
    throw new WhError({ ...kept, message, hint: 'Correct the file, or raise max_bad_lines.' });
  }
  const counted = bad.length === 1 ? "1 line that isn't a JSON object" : `${bad.length} lines that aren't JSON objects`;
  reading.warn({ ...kept, severity: 'warning', message: `Skipped ${counted}.` });
}
