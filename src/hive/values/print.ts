// Values as Hive's command line prints them.
import { isNested, isText, isTime, STRING } from '../types/type.ts';
import { convert } from './convert.ts';
import { paddedDecimalText } from './number-text.ts';
import { cast, lambda, mapList, quoteText, when } from './sql.ts';
import type { Value } from './value.ts';

/** Like a cast to string, but a decimal keeps its zeros, a char its spaces, and a boolean is in lower case. */
export function paddedText(value: Value): string {
  const { sql, type } = value;
  if (type.kind === 'decimal') return paddedDecimalText(sql, type);
  if (type.kind === 'char') return `rpad(${sql}, ${type.length}, ' ')`;
  return type.kind === 'boolean' ? cast(sql, 'varchar') : convert(value, STRING).sql;
}

/** SQL for a row as one line. The values must be plain columns. */
export function printedRow(values: readonly Value[], nullText = 'NULL'): string {
  const cell = (value: Value): string =>
    `coalesce(${isNested(value.type) ? nestedText(value) : paddedText(value)}, ${quoteText(nullText)})`;
  return `concat_ws(chr(9), ${values.map(cell).join(', ')})`;
}

/** Nearly JSON: a map's keys are not quoted unless they are strings. NULL for NULL. */
function nestedText(value: Value): string {
  const { sql, type } = value;
  const inner = (part: string, of: Value['type']): string => `coalesce(${nestedText({ sql: part, type: of })}, 'null')`;
  switch (type.kind) {
    case 'array':
      return `'[' || array_to_string(${mapList(sql, (item) => inner(item, type.element))}, ',') || ']'`;
    case 'map': {
      const entries = mapList(
        `map_entries(${sql})`,
        (pair) => `${inner(`${pair}.key`, type.key)} || ':' || ${inner(`${pair}.value`, type.value)}`,
      );
      return `'{' || array_to_string(${entries}, ',') || '}'`;
    }
    case 'struct': {
      const fields = type.fields.map(
        (field, at) =>
          `${quoteText(`"${field.name}":`)} || ${inner(`struct_extract_at(${sql}, ${at + 1})`, field.type)}`,
      );
      return when(`${sql} is not null`, `'{' || ${fields.join(" || ',' || ")} || '}'`);
    }
    case 'decimal':
      return convert(value, STRING).sql;
    default:
      return isText(type) || isTime(type) ? quoted(paddedText(value)) : paddedText(value);
  }
}

/** DuckDB writes the digits of `\u001f` in capitals. */
function quoted(text: string): string {
  const json = cast(`to_json(${text})`, 'varchar');
  const lowered = lambda((all, escape) => `replace(${all}, ${escape}, lower(${escape}))`);
  return when(
    `${text} is not null`,
    String.raw`list_reduce(regexp_extract_all(${json}, '\\u00[01][A-F]'), ${lowered}, ${json})`,
  );
}
