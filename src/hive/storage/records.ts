// The SerDes whose lines are taken apart here rather than in SQL. Each gives JSON in which every value is still text.
import { mapFromEntries } from '../functions/collections.ts';
import { parseRegex } from '../java/regex-parser.ts';
import { toJavaScript } from '../java/regex.ts';
import { refuse } from '../refusal.ts';
import { duckdbType } from '../types/duckdb.ts';
import { isInteger, isNested, isNumber, STRING, typeName, type HiveField, type HiveType } from '../types/type.ts';
import { convert } from '../values/convert.ts';
import { cast, mapList, quoteName, quoteText, when } from '../values/sql.ts';
import { readField } from './delimited.ts';
import type { CsvLayout, DelimitedLayout, JsonLayout, LineLayout } from './layout.ts';

/** Text, NULL, an array's items, a map's entries, or a struct's fields by position. */
type Raw = string | null | readonly Raw[] | { readonly [field: string]: Raw };

/** A line as the JSON that `recordColumns` reads, or undefined if it is no row. */
export function recordReader(
  layout: Exclude<LineLayout, DelimitedLayout>,
  columns: readonly HiveField[],
): (line: string) => string | undefined {
  const record = (values: readonly (Raw | undefined)[]): string =>
    JSON.stringify(positional(values.slice(0, columns.length)));
  if (layout.kind === 'csv') return (line) => record(csvFields(line, layout));
  if (layout.kind === 'json')
    return (line) => (line.trim() === '' ? undefined : JSON.stringify(jsonRecord(line, columns, layout)));
  const regex = parseRegex(`(?s)^(?:${layout.pattern})\\z`);
  if (regex.groups !== columns.length)
    refuse(`input.regex has ${regex.groups} groups, but the table has ${columns.length} columns.`);
  const matcher = toJavaScript(regex);
  return (line) => {
    const [match] = line.matchAll(matcher);
    return record(columns.map((_, at) => match?.groups?.[`g${at + 1}`]));
  };
}

function positional(values: readonly (Raw | undefined)[]): Raw {
  return Object.fromEntries(values.map((value, at) => [`f${at}`, value ?? null]));
}

/** OpenCSV's own rules, which differ from the usual ones. A field whose quote is never closed is lost, with the rest. */
function csvFields(line: string, { separator, quote, escape }: CsvLayout): string[] {
  const fields: string[] = [];
  let [field, isQuoted, hasBegun] = ['', false, false];
  for (let at = 0; at < line.length; at++) {
    const [character, next] = [line.charAt(at), line.charAt(at + 1)];
    const isInside = isQuoted || hasBegun;
    if (character === escape) {
      if (isInside && (next === quote || next === escape)) field += line.charAt(++at);
    } else if (character === quote) {
      if (isInside && next === quote) field += line.charAt(++at);
      else {
        const isMidField = at > 2 && line.charAt(at - 1) !== separator && next !== '' && next !== separator;
        if (isMidField) field = /^\s+$/.test(field) ? '' : field + quote;
        isQuoted = !isQuoted;
      }
      hasBegun = !hasBegun;
    } else if (character === separator && !isQuoted) {
      fields.push(field);
      [field, hasBegun] = ['', false];
    } else [field, hasBegun] = [field + character, true];
  }
  return isQuoted || line === '' ? fields : [...fields, field];
}

type Json = string | boolean | null | readonly Json[] | { readonly [key: string]: Json };

/**
 * Parses with a letter before every string, number and key. That keeps a number's digits, which a double would lose,
 * and the order of keys that look like numbers.
 */
function parseTagged(line: string): Json {
  const tag = (token: string): string => (token.startsWith('"') ? `"s${token.slice(1)}` : `"n${token}"`);
  return JSON.parse(
    line.replaceAll(/"[^"\\]*(?:\\.[^"\\]*)*"|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?/g, tag),
  ) as Json;
}

function isObject(json: Json): json is { readonly [key: string]: Json } {
  return typeof json === 'object' && json !== null && !Array.isArray(json);
}

function untagged(json: Json): string {
  if (typeof json === 'string') return json.startsWith('n') ? json.slice(1) : JSON.stringify(json.slice(1));
  if (Array.isArray(json)) return `[${json.map(untagged).join(',')}]`;
  return isObject(json)
    ? `{${Object.entries(json)
        .map(([key, value]) => `${untagged(key)}:${untagged(value)}`)
        .join(',')}}`
    : JSON.stringify(json);
}

function jsonRecord(line: string, columns: readonly HiveField[], { keys, ignoresMalformed }: JsonLayout): Raw {
  let json: Json = null;
  try {
    json = parseTagged(line);
  } catch {
    // It is refused below, as no object.
  }
  if (!isObject(json)) return ignoresMalformed ? {} : refuse('The line is not a JSON object.');

  const read = (value: Json, type: HiveType, name: string): Raw => {
    if (value === null) return null;
    if (type.kind === 'array' && Array.isArray(value)) return value.map((item: Json) => read(item, type.element, name));
    if (type.kind === 'map' && isObject(value))
      return Object.entries(value).map(([key, item]) => ({ key: key.slice(1), value: read(item, type.value, name) }));
    if (type.kind === 'struct' && isObject(value)) {
      const byKey = new Map(Object.entries(value).map(([key, item]) => [key.slice(1).toLowerCase(), item]));
      return positional(
        type.fields.map((field) => read(byKey.get(keys.get(field.name) ?? field.name) ?? null, field.type, field.name)),
      );
    }
    const text = typeof value === 'string' ? value.slice(1) : untagged(value);
    const isWrong = isNested(type) || (isNumber(type) && !/^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/i.test(text));
    if (isWrong) refuse(`${name} is ${typeName(type)}, but the line has ${untagged(value).slice(0, 60)} for it.`);
    if (type.kind === 'boolean') return String(text.toLowerCase() === 'true');
    return isInteger(type) && /e/i.test(text) ? BigInt(Math.trunc(Number(text))).toString() : text;
  };
  return read(json, { kind: 'struct', fields: columns }, '');
}

function shapeOf(type: HiveType): unknown {
  if (type.kind === 'array') return [shapeOf(type.element)];
  if (type.kind === 'map') return [{ key: 'varchar', value: shapeOf(type.value) }];
  return type.kind === 'struct'
    ? Object.fromEntries(type.fields.map((field, at) => [`f${at}`, shapeOf(field.type)]))
    : 'varchar';
}

/** SQL for the struct that a line from `recordReader` holds. */
export function parseRecord(line: string, columns: readonly HiveField[]): string {
  return `from_json(${line}, ${quoteText(JSON.stringify(shapeOf({ kind: 'struct', fields: columns })))})`;
}

/** SQL for each column, from the struct that `parseRecord` gives. */
export function recordColumns(record: string, columns: readonly HiveField[]): string[] {
  const read = (sql: string, type: HiveType): string => {
    if (type.kind === 'array') return mapList(sql, (item) => read(item, type.element));
    if (type.kind === 'map')
      return mapFromEntries(
        mapList(sql, (pair) => `{key: ${read(`${pair}.key`, type.key)}, value: ${read(`${pair}.value`, type.value)}}`),
      );
    if (type.kind === 'timestamp') return convert({ sql, type: STRING }, type).sql;
    if (type.kind !== 'struct') return readField(sql, type);
    return when(
      `${sql} is not null`,
      `{${type.fields.map((field, at) => `${quoteName(field.name)}: ${read(`${sql}.f${at}`, field.type)}`).join(', ')}}`,
    );
  };
  return columns.map(({ type }, at) => cast(read(`${record}.f${at}`, type), duckdbType(type)));
}
