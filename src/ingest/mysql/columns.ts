import type { MysqlClient } from './client.ts';

/** A column on the server. */
export interface RemoteColumn {
  readonly name: string;
  /** As the server spells it, in lower case: `bigint(20) unsigned`. */
  readonly type: string;
  readonly comment: string;
}

/** How a column's values travel without changing. */
export interface Transfer {
  /** In MySQL's SQL, the value as text or bytes. */
  readonly value: string;
  /** What it is stored as. */
  readonly type: string;
  /** `time` has values, such as the zero date, that no warehouse holds. */
  readonly spelling: 'plain' | 'bytes' | 'time';
}

export function quoteRemote(name: string): string {
  return `\`${name.replaceAll('`', '``')}\``;
}

export async function describeTable(
  client: MysqlClient,
  table: string,
): Promise<{ columns: RemoteColumn[]; comment: string }> {
  // Until the transaction ends, this also keeps the table from being altered.
  await client.rows(`select 1 from ${quoteRemote(table)} limit 0`);
  const columns = await client.rows(`show full columns from ${quoteRemote(table)}`);
  const name = `convert(x'${Buffer.from(table).toString('hex')}' using utf8mb4)`;
  const tables = await client.rows(`select table_comment from information_schema.tables
    where table_schema = database() and table_name = ${name} collate utf8mb4_bin and table_type <> 'VIEW'`);
  return {
    // Some servers send these as bytes.
    columns: columns.map((row) => ({
      name: String(row[0]),
      type: String(row[1]).toLowerCase(),
      comment: String(row[8] ?? ''),
    })),
    comment: String(tables[0]?.[0] ?? ''),
  };
}

/** The type for the signed and for the unsigned form. Not every engine has unsigned types. */
const INTEGERS: Readonly<Record<string, readonly [string, string]>> = {
  tinyint: ['tinyint', 'smallint'],
  smallint: ['smallint', 'integer'],
  mediumint: ['integer', 'integer'],
  int: ['integer', 'bigint'],
  bigint: ['bigint', 'decimal(20,0)'],
  year: ['smallint', 'smallint'],
};
const MAX_DECIMAL_DIGITS = 38;
const BYTES = /blob$|binary$/;
const ENCODED = /^geom|point$|linestring$|polygon$|^vector$/;
const TEXT = /char$|text$|^enum$|^set$/;

export function baseType({ type }: RemoteColumn): string {
  return /^\w*/.exec(type)?.[0] ?? '';
}

export function transferOf(column: RemoteColumn): Transfer {
  const name = quoteRemote(column.name);
  const base = baseType(column);
  const [digits = 0, scale = 0] = column.type.match(/\d+/g)?.map(Number) ?? [];
  const plain = (type: string, value = name): Transfer => ({
    value: `cast(${value} as char)`,
    type,
    spelling: 'plain',
  });

  const integer = INTEGERS[base];
  if (integer) return plain(integer[column.type.includes('unsigned') ? 1 : 0]);
  if (TEXT.test(base)) return { value: name, type: 'varchar', spelling: 'plain' };
  // The server's own hex() gives NULL for a value of more than half its packet limit.
  if (BYTES.test(base)) return { value: name, type: 'blob', spelling: 'bytes' };
  if (ENCODED.test(base)) return { value: `cast(${name} as binary)`, type: 'blob', spelling: 'bytes' };
  switch (base) {
    case 'decimal':
      return plain(digits <= MAX_DECIMAL_DIGITS ? `decimal(${digits},${scale})` : 'varchar');
    case 'float':
      // The server prints only six digits of a float, but all of a double.
      return plain('float', `${name} + 0e0`);
    case 'double':
      return plain('double');
    case 'bit':
      return plain(digits < 64 ? 'bigint' : 'decimal(20,0)', `cast(${name} as unsigned)`);
    case 'date':
      return { ...plain('date'), spelling: 'time' };
    case 'datetime':
      return { ...plain('timestamp'), spelling: 'time' };
    case 'timestamp':
      return { ...plain('timestamptz', `concat(${name}, '+00:00')`), spelling: 'time' };
    default:
      // JSON, UUID and the like, and TIME, which is a span of up to 838 hours.
      return plain('varchar');
  }
}
