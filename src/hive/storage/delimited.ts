// Hive's delimited text, read and written in SQL.
import { refuse } from '../refusal.ts';
import { duckdbType } from '../types/duckdb.ts';
import { isNested, isText, STRING, type HiveField, type HiveType } from '../types/type.ts';
import { mapFromEntries } from '../functions/collections.ts';
import { fromBase64 } from '../functions/encodings.ts';
import { convert } from '../values/convert.ts';
import { paddedText } from '../values/print.ts';
import { cast, mapList, quoteName, quoteText, share, when } from '../values/sql.ts';
import { strictTimestamp } from '../values/time.ts';
import type { Value } from '../values/value.ts';
import type { DelimitedLayout } from './layout.ts';

/** A field's text as its column's type. Text files are read more strictly than a cast reads. */
export function readField(sql: string, type: HiveType, hasShortBooleans = false): string {
  const text: Value = { sql, type: STRING };
  switch (type.kind) {
    case 'boolean':
      return `case lower(${sql}) ${['true', 'false', ...(hasShortBooleans ? ['t', 'f', '1', '0'] : [])].map((word) => `when '${word}' then ${/^[t1]/.test(word)}`).join(' ')} end`;
    case 'timestamp':
      return strictTimestamp(text, { needsTime: true });
    case 'date':
      return share([sql], (field) =>
        when(`not (${field} glob '*[!0-9-]*')`, convert({ sql: field, type: STRING }, type).sql),
      );
    case 'binary':
      return share([sql], (field) =>
        when(`regexp_full_match(${field}, '[\\w+/=\\s-]*')`, fromBase64(field), `encode(${field})`),
      );
    case 'decimal':
      return share([sql], (field) =>
        when(`not contains(${field}, ' ')`, convert({ sql: field, type: STRING }, type).sql),
      );
    default:
      return convert(text, type).sql;
  }
}

/** An escaped delimiter is swapped for a private character until the line has been split. */
function standIns({ escape, separators }: DelimitedLayout): (readonly [real: string, standIn: string])[] {
  if (escape === undefined) return [];
  return [...new Set([escape, ...separators.slice(0, 8)])].map((real, at) => [
    real,
    String.fromCodePoint(0x10ff00 + at),
  ]);
}

/** SQL for the list of a line's fields, still as text. */
export function splitLine(line: string, layout: DelimitedLayout): string {
  const hidden = standIns(layout).reduce(
    (sql, [real, standIn]) => `replace(${sql}, ${quoteText(`${layout.escape}${real}`)}, '${standIn}')`,
    line,
  );
  return `string_split(${hidden}, ${quoteText(layout.separators[0] ?? '')})`;
}

/** SQL for each column, from the list that `splitLine` gives. A missing field is NULL, and one too many is dropped. */
export function readColumns(fields: string, columns: readonly HiveField[], layout: DelimitedLayout): string[] {
  return columns.map(({ type }, at) => {
    const takesRest = layout.lastColumnTakesRest && at === columns.length - 1;
    const rest = when(
      `len(${fields}) > ${at}`,
      `array_to_string(${fields}[${at + 1}:], ${quoteText(layout.separators[0] ?? '')})`,
    );
    return cast(readValue(takesRest ? rest : `${fields}[${at + 1}]`, type, 1, layout), duckdbType(type));
  });
}

function separatorAt(level: number, { separators }: DelimitedLayout): string {
  return quoteText(separators[level] ?? refuse('The type is nested too deeply for a text file.'));
}

function readValue(raw: string, type: HiveType, level: number, layout: DelimitedLayout): string {
  const present = `nullif(${raw}, ${quoteText(layout.nullText)})`;
  if (!isNested(type)) return readField(unescaped(present, layout), type, layout.hasShortBooleans);
  return share([present], (text) => {
    const parts = `string_split(${text}, ${separatorAt(level, layout)})`;
    const items = when(`${text} = ''`, '[]', parts);
    if (type.kind === 'array') return mapList(items, (item) => readValue(item, type.element, level + 1, layout));
    if (type.kind === 'map') {
      const between = separatorAt(level + 1, layout);
      const entry = (pair: string): string => {
        const value = when(`contains(${pair}, ${between})`, `${pair}[instr(${pair}, ${between}) + 1:]`);
        return `{key: ${readValue(`string_split(${pair}, ${between})[1]`, type.key, level + 2, layout)}, value: ${readValue(value, type.value, level + 2, layout)}}`;
      };
      return mapFromEntries(mapList(items, entry), 'first');
    }
    const fields = type.kind === 'struct' ? type.fields : [];
    const members = fields.map(
      (field, at) => `${quoteName(field.name)}: ${readValue(`${parts}[${at + 1}]`, field.type, level + 1, layout)}`,
    );
    return when(`${text} is not null`, `{${members.join(', ')}}`);
  });
}

function unescaped(sql: string, layout: DelimitedLayout): string {
  const { escape } = layout;
  if (escape === undefined) return sql;
  const lineEnds = `replace(replace(${sql}, ${quoteText(`${escape}n`)}, chr(10)), ${quoteText(`${escape}r`)}, chr(13))`;
  const plain = `regexp_replace(${lineEnds}, '(?s)\\x{${escape.charCodeAt(0).toString(16)}}(.)', '\\1', 'g')`;
  const [real, standIn] = [0, 1].map((side) =>
    quoteText(
      standIns(layout)
        .map((pair) => pair[side])
        .join(''),
    ),
  );
  return `translate(${plain}, ${standIn}, ${real})`;
}

/** SQL for the line that Hive writes for these values. */
export function writeLine(values: readonly Value[], layout: DelimitedLayout, level = 0): string {
  return values.map((value) => writeValue(value, level + 1, layout)).join(` || ${separatorAt(level, layout)} || `);
}

function writeValue(value: Value, level: number, layout: DelimitedLayout): string {
  const { sql, type } = value;
  const joined = (items: string): string => `array_to_string(${items}, ${separatorAt(level, layout)})`;
  const text = (): string => {
    switch (type.kind) {
      case 'array':
        return joined(mapList(sql, (item) => writeValue({ sql: item, type: type.element }, level + 1, layout)));
      case 'map':
        return joined(
          mapList(`map_entries(${sql})`, (pair) =>
            writeLine(
              [
                { sql: `${pair}.key`, type: type.key },
                { sql: `${pair}.value`, type: type.value },
              ],
              layout,
              level + 1,
            ),
          ),
        );
      case 'struct':
        return when(
          `${sql} is not null`,
          writeLine(
            type.fields.map((field, at) => ({ sql: `struct_extract_at(${sql}, ${at + 1})`, type: field.type })),
            layout,
            level,
          ),
        );
      case 'binary':
        return `to_base64(${sql})`;
      default:
        return isText(type) ? escaped(paddedText(value), layout) : paddedText(value);
    }
  };
  return `coalesce(${text()}, ${quoteText(layout.nullText)})`;
}

function escaped(sql: string, layout: DelimitedLayout): string {
  const { escape = '', escapesLineEnds } = layout;
  const pairs = [
    ...standIns(layout).map(([real]) => [real, real] as const),
    ...(escape && escapesLineEnds
      ? ([
          ['\n', 'n'],
          ['\r', 'r'],
        ] as const)
      : []),
  ];
  return pairs.reduce(
    (text, [real, written]) => `replace(${text}, ${quoteText(real)}, ${quoteText(escape + written)})`,
    sql,
  );
}
