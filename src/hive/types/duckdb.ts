import { parseTypeName, type TypeName } from '../../sql/index.ts';
import { quoteName } from '../values/sql.ts';
import {
  arrayOf,
  BIGINT,
  BINARY,
  BOOLEAN,
  DATE,
  decimal,
  DOUBLE,
  DURATION,
  FLOAT,
  INT,
  mapOf,
  SMALLINT,
  STRING,
  TIMESTAMP,
  TINYINT,
  type HiveType,
} from './type.ts';

/** The type that holds a Hive type's values in DuckDB, spelled as DuckDB's catalog does, apart from case and quotes. */
export function duckdbType(type: HiveType): string {
  switch (type.kind) {
    case 'void':
    case 'string':
    case 'char':
    case 'varchar':
      return 'varchar';
    case 'int':
      return 'integer';
    case 'binary':
      return 'blob';
    case 'decimal':
      return `decimal(${type.precision},${type.scale})`;
    case 'interval_year_month':
    case 'interval_day_time':
      return 'interval';
    case 'array':
      return `${duckdbType(type.element)}[]`;
    case 'map':
      return `map(${duckdbType(type.key)}, ${duckdbType(type.value)})`;
    case 'struct':
      return `struct(${type.fields.map((field) => `${quoteName(field.name)} ${duckdbType(field.type)}`).join(', ')})`;
    default:
      return type.kind;
  }
}

/** Whether a column that DuckDB describes so holds this Hive type without a cast. */
export function isStoredAs(described: string, type: HiveType): boolean {
  return described.toLowerCase().replaceAll('"', '') === duckdbType(type).replaceAll('"', '');
}

const NEAREST = new Map<string, HiveType>(
  Object.entries({
    varchar: STRING,
    boolean: BOOLEAN,
    tinyint: TINYINT,
    utinyint: SMALLINT,
    smallint: SMALLINT,
    usmallint: INT,
    integer: INT,
    uinteger: BIGINT,
    bigint: BIGINT,
    ubigint: decimal(20, 0),
    // It is what DuckDB's sums of integers have, which in Hive are bigints.
    hugeint: BIGINT,
    uhugeint: decimal(38, 0),
    float: FLOAT,
    double: DOUBLE,
    blob: BINARY,
    date: DATE,
    interval: DURATION,
  }),
);

/** The Hive type that a DuckDB column is read as. What Hive has nothing like, such as a UUID, is a string. */
export function hiveTypeOf(described: string): HiveType {
  return NEAREST.get(described.toLowerCase()) ?? nearest(parseTypeName(described, 'duckdb'));
}

function nearest(type: TypeName | undefined): HiveType {
  if (!type) return STRING;
  const { name, members, modifiers } = type;
  if (name === 'decimal') return decimal(Number(modifiers[0]), Number(modifiers[1]));
  if (name.startsWith('timestamp')) return TIMESTAMP;
  if (name === 'array') return arrayOf(nearest(members[0]));
  if (name === 'map') return mapOf(nearest(members[0]), nearest(members[1]));
  if (name !== 'struct') return NEAREST.get(name) ?? STRING;
  const fields = members.map((member) => ({ name: member.label?.text.toLowerCase() ?? '', type: nearest(member) }));
  return { kind: 'struct', fields };
}
