import { WhError } from '../../diagnostics/diagnostic.ts';
import type { Location } from '../../diagnostics/location.ts';
import { isBlankRecord, MisplacedQuote, readRecords, type CsvRecord } from '../../engine/text-file.ts';
import { isRefusedValue, type Refusal } from '../columns/checks.ts';
import { checkNames, ColumnNames, guessesTypes } from '../columns/names.ts';
import type { RawTable } from '../columns/raw-table.ts';
import { settingsOf } from '../reading.ts';
import { namesAsInDbt } from './dbt-names.ts';
import { checkExpectedColumns, knownColumns } from './expected-columns.ts';
import { locateIn, noRows, textOf, type Input } from './input.ts';
import { readLayout, type DelimitedFormat, type Layout } from './layout.ts';

/** Files with the same layout. */
export interface Part {
  readonly layout: Layout;
  /** The column that each field goes to. */
  readonly columns: readonly string[];
  readonly paths: string[];
}

/** The part files of a day needn't agree on the order of their columns, or even on their delimiter. */
export async function readParts(input: Input, format: DelimitedFormat): Promise<Part[]> {
  const names = new ColumnNames(input.reading);
  const nameColumns = (written: readonly string[]): string[] =>
    guessesTypes(input.reading) ? namesAsInDbt(input.reading, written) : names.of(written.map(nameOrPlace));
  const parts = new Map<string, Part>();
  for (const path of input.paths) {
    const layout = await readLayout(input, path, format);
    if (!layout) continue;
    const key = JSON.stringify(layout);
    const part = parts.get(key) ?? { layout, columns: nameColumns(layout.names), paths: [] };
    if (part.paths.push(path) > 1) continue;
    const location = locateIn(input.reading, path, layout.skipLines + 1);
    checkNames(part.columns, location);
    checkExpectedColumns(input.reading, part.columns, location);
    parts.set(key, part);
  }
  return [...parts.values()];
}

function nameOrPlace(name: string, index: number): string {
  return name.trim() || `column_${index + 1}`;
}

export async function delimitedTable(input: Input, parts: readonly Part[]): Promise<RawTable> {
  const { reading, encoding, work } = input;
  const names = [...new Set([...parts.flatMap(({ columns }) => columns), ...knownColumns(reading)])];
  const selects: string[] = [];
  for (const { layout, columns, paths } of parts) {
    const scan = { ...layout, format: 'delimited', paths, encoding, width: columns.length } as const;
    const sql = await reading.session.loader.scanFiles(scan, work);
    const fields = names.map((name, index) => {
      const place = columns.indexOf(name);
      return `${place === -1 ? 'cast(null as string)' : `part.c${place}`} as c${index}`;
    });
    const isInOrder = names.every((name, index) => columns[index] === name);
    selects.push(isInOrder ? sql : `select ${fields.join(', ')} from (${sql}) as part`);
  }
  const isUnnamed = (name: string): boolean =>
    parts.some(({ layout, columns }) => layout.names[columns.indexOf(name)]?.trim() === '');
  return {
    format: 'delimited',
    sql: selects.join(' union all ') || noRows(names.map((_, index) => `c${index}`)),
    fields: names.map((name) => ({ name, isDispensable: !guessesTypes(reading) && isUnnamed(name) })),
    mayGroupWithPoints:
      !settingsOf(reading.node).decimal_separator && parts.some(({ layout }) => layout.delimiter === ';'),
    locate: (refusal) =>
      locateValue(input, parts, refusal, typeof refusal.spot === 'number' ? names[refusal.spot] : undefined),
  };
}

async function* rowsOf(input: Input, parts: readonly Part[]): AsyncGenerator<CsvRecord & { part: Part; path: string }> {
  for (const part of parts) {
    for (const path of part.paths) {
      let isHeader = part.layout.header;
      try {
        for await (const record of readRecords(textOf(input, path), part.layout)) {
          if (!isHeader && !isBlankRecord(record.fields)) yield { ...record, part, path };
          isHeader = false;
        }
      } catch (error) {
        if (!(error instanceof MisplacedQuote)) throw error;
        throw new WhError({
          code: 'misplaced-quote',
          message: error.message,
          hint: String.raw`Correct the row. If the file writes an inner quote as \", set escape: '\'. If quotes are ordinary characters in it, set quote: ''.`,
          location: locateIn(input.reading, path, error.line),
        });
      }
    }
  }
}

async function locateValue(
  input: Input,
  parts: readonly Part[],
  refusal: Refusal,
  column: string | undefined,
): Promise<Location | undefined> {
  for await (const { fields, line, part, path } of rowsOf(input, parts)) {
    const isThere = fields.some(
      (field, index) => (column === undefined || part.columns[index] === column) && isRefusedValue(refusal, field),
    );
    if (isThere) return locateIn(input.reading, path, line);
  }
  return undefined;
}

/** Reads all of the files, and throws for the first row that is ragged or has an open quote. */
export async function checkRows(input: Input, parts: readonly Part[]): Promise<void> {
  for await (const { fields, line, part, path } of rowsOf(input, parts)) {
    const { length: width } = part.columns;
    if (fields.length === width) continue;
    const counted = `${fields.length} ${fields.length === 1 ? 'field' : 'fields'}`;
    throw new WhError({
      code: 'ragged-row',
      message: `This row has ${counted}, but ${part.layout.header ? 'the header has' : 'the declared columns are'} ${width}.`,
      hint:
        fields.length > width
          ? `Put quotes around a value that holds ${JSON.stringify(part.layout.delimiter)}. If the first line is a title, set skip_rows.`
          : 'Complete the row, or remove it if it is a footer. The file may have been cut short.',
      location: locateIn(input.reading, path, line),
    });
  }
}
