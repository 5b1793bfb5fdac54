import { inDoubleQuotes } from '../../../sql/quote.ts';
import { RemoteFailure, type RemoteColumn, type RemoteTable, type Transfer } from '../connector.ts';
import type { PostgresClient } from './client.ts';

export const quoteName = inDoubleQuotes;

/** A name that has a dot is first looked for as it is, and then as `schema.table`. */
const FIND_TABLE = `
  select oid::text as id, oid::regclass::text as name, coalesce(obj_description(oid, 'pg_class'), '') as comment
  from pg_catalog.pg_class
  where oid = coalesce(to_regclass($1), to_regclass($2))`;

/** Where no policy lets the user select, the server gives no error, and the table seems empty. */
const HIDES_ALL_ROWS = `
  select 1
  where row_security_active($1::oid) and not exists (
    select from pg_catalog.pg_policy, unnest(polroles) as role
    where polrelid = $1::oid and polpermissive and polcmd in ('r', '*')
      and case when role = 0 then true else pg_has_role(role, 'usage') end
  )`;

/** Domains and arrays are unwrapped step by step, down to the type of a single value. */
const LIST_COLUMNS = `
  with recursive layers as (
    select attnum, atttypid as type, atttypmod as modifier, 0 as dimensions, attndims::int as declared, 0 as depth
    from pg_catalog.pg_attribute
    where attrelid = $1::oid and attnum > 0 and not attisdropped
    union all
    select attnum, case when typtype = 'd' then typbasetype else typelem end,
      case when typtype = 'd' and typtypmod >= 0 then typtypmod else modifier end,
      case when typtype = 'd' then dimensions else dimensions + greatest(declared, 1) end,
      case when typtype = 'd' then greatest(declared, typndims) else 0 end, depth + 1
    from layers join pg_catalog.pg_type on pg_type.oid = type
    where typtype = 'd' or (typlen = -1 and typelem <> 0 and typname like '\\_%')
  )
  select distinct on (attnum) attname as name, format_type(atttypid, atttypmod) as type,
    coalesce(col_description(attrelid, attnum), '') as comment,
    case when typnamespace = 'pg_catalog'::regnamespace then typname else '' end as base, modifier, dimensions,
    exists (select from pg_catalog.pg_index where indrelid = attrelid and indisprimary and attnum = any (indkey)) as "isInPrimaryKey"
  from layers join pg_catalog.pg_attribute using (attnum) join pg_catalog.pg_type on pg_type.oid = layers.type
  where attrelid = $1::oid
  order by attnum, depth desc`;

interface Described {
  readonly name: string;
  readonly type: string;
  readonly comment: string;
  /** The built-in type of a single value, or empty for one that a user or an extension made. */
  readonly base: string;
  readonly modifier: number;
  readonly dimensions: number;
  readonly isInPrimaryKey: boolean;
}

export async function describeTable(
  client: PostgresClient,
  table: string,
  isText: (column: string) => boolean,
): Promise<RemoteTable> {
  const [, schema, inSchema = table] = /^([^.]+)\.(.+)$/s.exec(table) ?? [];
  const qualified = [...(schema === undefined ? [] : [schema]), inSchema].map(quoteName).join('.');
  const [found] = await client.rows<{ id: string; name: string; comment: string }>(FIND_TABLE, [
    quoteName(table),
    qualified,
  ]);
  if (!found) throw new RemoteFailure('missing-table', `the table "${table}" doesn't exist`);
  // Until the transaction ends, this keeps the table from being altered.
  await client.rows(`select 1 from ${found.name} limit 0`);
  if ((await client.rows(HIDES_ALL_ROWS, [found.id])).length > 0)
    throw new RemoteFailure('hidden-rows', 'row-level security hides all its rows from this user');
  const described = await client.rows<Described>(LIST_COLUMNS, [found.id]);
  const columns = described.map((column): RemoteColumn => {
    const { name, type, comment, base, dimensions, isInPrimaryKey } = column;
    const transfer =
      dimensions === 0 ? scalarTransfer(column) : isText(name) ? printed(quoteName(name)) : arrayTransfer(column);
    return { name, type, comment, isInPrimaryKey, transfer, clock: dimensions === 0 ? CLOCKS[base] : undefined };
  });
  return { from: found.name, comment: found.comment, columns };
}

const CLOCKS: Readonly<Record<string, RemoteColumn['clock']>> = {
  date: 'date',
  timestamp: 'local',
  timestamptz: 'moment',
  text: 'text',
  varchar: 'text',
  bpchar: 'text',
};

/** The types whose cast to text is what the warehouse reads. That of `char(n)` drops its padding, as comparisons do. */
const SAME: Readonly<Record<string, string>> = {
  bool: 'boolean',
  int2: 'smallint',
  int4: 'integer',
  int8: 'bigint',
  oid: 'bigint',
  float4: 'float',
  float8: 'double',
  date: 'date',
  timestamp: 'timestamp',
  timestamptz: 'timestamptz',
  text: 'varchar',
  varchar: 'varchar',
  bpchar: 'varchar',
};
const MAX_DECIMAL_DIGITS = 38;

function scalarTransfer(column: Described): Transfer {
  const { base } = column;
  const name = quoteName(column.name);
  const type = typeOf(column);
  if (base === 'bytea') return { value: `upper(encode(${name}, 'hex'))`, type: 'blob', spelling: 'hex' };
  if (base === 'money') return { value: `${name}::numeric::text`, type: undefined, spelling: 'plain' };
  if (base === 'numeric')
    return { value: `${name}::text`, type: column.modifier < 0 ? undefined : (type ?? 'varchar'), spelling: 'plain' };
  if (type === undefined) return printed(name);
  return { value: CLOCKS[base] && type !== 'varchar' ? timeText(name) : `${name}::text`, type, spelling: 'plain' };
}

/** As the server prints it, which a cast to text isn't for every type. `is null` would also hold for a row of NULLs. */
function printed(name: string): Transfer {
  return { value: `case when num_nulls(${name}) = 0 then concat(${name}) end`, type: 'varchar', spelling: 'plain' };
}

/** The engines would take no notice of a `BC`, but they know the years 0 and below. */
function timeText(name: string): string {
  const year = `to_char(extract(year from ${name}) + 1, 'FM0000')`;
  return `case when ${name} < '0001-01-01' and isfinite(${name}) then ${year} || left(substr(${name}::text, 5), -3) else ${name}::text end`;
}

/** The server holds an array to no shape, so one of another shape than its column's is sent as text that fails the load. */
function arrayTransfer(column: Described): Transfer {
  const { dimensions } = column;
  const name = quoteName(column.name);
  const isRegular = `coalesce(array_dims(${name}) ~ '^(\\[1:\\d+\\]){${dimensions}}$', true)`;
  const value = `case when ${isRegular} then to_json(${name}::text[])::text else ${name}::text end`;
  return { value, type: (typeOf(column) ?? 'varchar') + '[]'.repeat(dimensions), spelling: 'json' };
}

/** Undefined for a type that the warehouse has no match for. */
function typeOf({ base, modifier }: Described): string | undefined {
  if (base !== 'numeric' || modifier < 0) return SAME[base];
  // The precision is in the upper half. The scale has eleven bits and a sign, and may lie outside the precision.
  const [precision, scale] = [(modifier - 4) >> 16, (((modifier - 4) & 0x7ff) ^ 1024) - 1024];
  const digits = Math.max(precision - Math.min(scale, 0), scale);
  return digits <= MAX_DECIMAL_DIGITS ? `decimal(${digits},${Math.max(scale, 0)})` : undefined;
}
