import { WhError } from '../../diagnostics/diagnostic.ts';
import { isPersonal, locateInput, settingsOf, type Ingested, type Reading } from '../reading.ts';
import type { Checks, Spot } from './checks.ts';
import { chooseTypes, withoutNullWord, type Candidate, type Chosen } from './choose-types.ts';
import { exactValue, hintFor } from './convert.ts';
import { DAY_COLUMN, guessesTypes } from './names.ts';
import { Notation } from './notation.ts';
import type { RawTable } from './raw-table.ts';
import type { Type } from './types.ts';

const HIVE_NULL = String.raw`\N`;

interface Typing {
  readonly reading: Reading;
  readonly raw: RawTable;
  readonly checks: Checks;
  readonly notation: Notation;
}

/** The select that gives the input's fields their types, and fails on any value that this would change. */
export async function typedSelect(reading: Reading, raw: RawTable, checks: Checks): Promise<Ingested> {
  const { dialect } = reading.session;
  const typing = { reading, raw, checks, notation: new Notation(reading, raw.format === 'delimited') };
  const all = raw.fields.map((field, index) => ({ ...field, index, text: withNulls(`c${index}`, typing) }));
  const day = all.find(({ name }) => reading.daily && name.toLowerCase() === DAY_COLUMN);
  const conditions = [...rowConditions(typing), ...(day ? [dayCondition(day, typing)] : [])];
  const from = `(${raw.sql}) as input${conditions.length > 0 ? ` where ${conditions.join(' and ')}` : ''}`;

  const fields = all.filter((field) => field !== day);
  if (fields.length === 0) {
    throw new WhError({
      code: 'no-columns',
      message: `The input of ${reading.node.name} has no columns.`,
      hint: 'Declare its columns, so that a day without rows can be loaded.',
      location: locateInput(reading.node),
    });
  }
  const chosen = await chooseTypes(reading, { from, fields, notation: typing.notation, raw });
  const values = chosen.map((column) => `${typedValue(column, typing)} as ${dialect.quoteName(column.field.name)}`);
  const columns = chosen.map(({ field, type }) => ({ name: field.name, type: type.name }));
  return {
    sql: `select ${values.join(',\n')}\nfrom ${from}`,
    columns,
    decided: columns.filter((_, index) => chosen[index]?.decides),
  };
}

function withNulls(value: string, { reading, raw }: Typing): string {
  if (raw.format === 'typed' || raw.format === 'lines') return value;
  const { format, null_values } = settingsOf(reading.node);
  const words = (null_values ?? (format === 'hive' ? [HIVE_NULL] : [])).map((word) =>
    reading.session.dialect.quoteText(word),
  );
  // Hive has a word for NULL so that the empty string can be a value.
  const text = format === 'hive' ? `coalesce(${value}, '')` : value;
  return words.length === 0 ? text : `case when ${text} not in (${words.join(', ')}) then ${text} end`;
}

/** Leaves out a spreadsheet's empty rows, and refuses a `\N` that no setting explains. */
function rowConditions({ reading, raw, checks }: Typing): string[] {
  const { format, null_values } = settingsOf(reading.node);
  if (raw.format !== 'delimited' || format === 'hive' || guessesTypes(reading)) return [];
  const fields = raw.fields.map((_, index) => `c${index}`).join(', ');
  const hasValue = `coalesce(${fields}) is not null`;
  if (null_values) return [hasValue];
  const word = reading.session.dialect.quoteText(HIVE_NULL);
  const refusal = checks.refuse(word, {
    spot: 'any field',
    describe: () => ({
      code: 'ambiguous-null',
      message: `A field is ${HIVE_NULL}, which is how Hive and MySQL write NULL.`,
      hint: `Set null_values: ['${HIVE_NULL}'] to read it as NULL, or null_values: [] to keep it as text.`,
    }),
  });
  return [`case when ${word} in (${fields}) then ${refusal} else ${hasValue} end`];
}

/** The input's own `dt` gives way to the day's, so it has to say the same. */
function dayCondition({ index, text }: Candidate, { reading: { day }, checks }: Typing): string {
  const written = `cast(${text} as string)`;
  const refusal = checks.refuse(written, {
    spot: index,
    describe: (value) => ({
      code: 'other-day',
      message: `The column dt is ${JSON.stringify(value)} in a row loaded for ${day}.`,
      hint: "A dated source's dt is the day that is loaded. Move the row to its own day, or rename the column.",
    }),
  });
  return `case when ${written} not in ('', '${day}', '${day.replaceAll('-', '')}') then ${refusal} else true end`;
}

function typedValue({ field, type }: Chosen, typing: Typing): string {
  const { reading, raw } = typing;
  if (raw.format === 'typed' && field.type === type.name) return field.text;
  if (raw.format === 'typed' && type.family === 'nested' && type.name !== 'JSON') {
    throw new WhError({
      code: 'nested-type',
      message: `The column "${field.name}" is ${field.type} in the file, and a cast to ${type.name} could change what is inside unnoticed.`,
      hint: 'Declare it as the file has it, or give it no data_type.',
      location: locateInput(reading.node, 'columns'),
    });
  }
  const written = raw.format === 'typed' ? `cast(${field.text} as string)` : field.text;
  // dbt-duckdb leaves the word `null` in a text column, except on its slower way of loading.
  const keepsNullWord = !guessesTypes(reading) || (type.family === 'text' && reading.node.config['fast'] !== false);
  const text = keepsNullWord ? written : withoutNullWord(written);
  return checkedValue(text, type, { name: field.name, spot: field.index }, typing);
}

/** The text in its type, or else a failure that names `place`. */
function checkedValue(text: string, type: Type, place: { name: string; spot: Spot }, typing: Typing): string {
  const { reading, raw, checks, notation } = typing;
  if (type.family === 'text' && type.name !== 'JSON') return `cast(${text} as ${type.name})`;
  const { sql } = reading.session.loader;
  const member = (inner: Type, name: string) => (value: string) =>
    checkedValue(value, inner, { name, spot: 'inside a field' }, { ...typing, notation: new Notation(reading, false) });
  const { members } = type;
  let value: string;
  if (members?.kind === 'struct') {
    const fields = members.fields.map(({ name, type: inner }) => ({
      name,
      convert: member(inner, `${place.name}.${name}`),
    }));
    value = sql.fromJson(text, { kind: 'struct', fields });
  } else if (members) value = sql.fromJson(text, { kind: members.kind, convert: member(members.item, place.name) });
  else value = exactValue(text, type, { sql, notation });
  // dbt casts, and so rounds, whatever it can.
  if (guessesTypes(reading)) value += `, try_cast(${text} as ${type.name})`;

  const refusal = checks.refuse(text, {
    spot: place.spot,
    describe: (found) => ({
      code: 'value-does-not-fit',
      message: `${isPersonal(reading.node, place.name) ? 'A value' : `The value ${JSON.stringify(found)}`} in column "${place.name}" doesn't fit its type, ${type.name}.`,
      hint:
        guessesTypes(reading) && reading.stored
          ? 'If the column is to have another type, load the seed with --full-refresh.'
          : hintFor(found, type),
    }),
  });
  const isPresent = raw.format === 'delimited' ? `trim(${text}) <> ''` : `${text} is not null`;
  return `coalesce(${value}, cast(case when ${isPresent} then ${refusal} end as ${type.name}))`;
}
