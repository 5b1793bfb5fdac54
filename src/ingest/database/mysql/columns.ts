import { inBackticks } from '../../../sql/quote.ts';
import type { RemoteColumn, RemoteTable, Transfer } from '../connector.ts';
import type { MysqlClient } from './client.ts';

export const quoteName = inBackticks;

export async function describeTable(client: MysqlClient, table: string): Promise<RemoteTable> {
  // Until the transaction ends, this also keeps the table from being altered.
  await client.rows(`select 1 from ${quoteName(table)} limit 0`);
  const columns = await client.rows(`show full columns from ${quoteName(table)}`);
  const name = `convert(x'${Buffer.from(table).toString('hex')}' using utf8mb4)`;
  const tables = await client.rows(`select table_comment from information_schema.tables
    where table_schema = database() and table_name = ${name} collate utf8mb4_bin and table_type <> 'VIEW'`);
  return {
    from: quoteName(table),
    // Some servers send these as bytes.
    columns: columns.map((row) => {
      const column = { name: String(row[0]), type: String(row[1]).toLowerCase(), comment: String(row[8] ?? '') };
      return {
        ...column,
        isInPrimaryKey: String(row[4]) === 'PRI',
        transfer: transferOf(column, String(row[2] ?? 'binary')),
        clock: CLOCKS[baseType(column.type)],
      };
    }),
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
const TEXT = /^varchar$|text$/;
/** How the servers list a label of an ENUM or a SET that isn't text. */
const UNPRINTABLE_LABEL = /[(,]x'|\\x[\da-f]{2}|[?\uFFFD]/;

const CLOCKS: Readonly<Record<string, RemoteColumn['clock']>> = {
  date: 'date',
  datetime: 'local',
  timestamp: 'moment',
  char: 'text',
  varchar: 'text',
};

function baseType(type: string): string {
  return /^\w*/.exec(type)?.[0] ?? '';
}

function transferOf(column: Pick<RemoteColumn, 'name' | 'type'>, collation: string): Transfer {
  const name = quoteName(column.name);
  const base = baseType(column.type);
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
  if (ENCODED.test(base) || (collation === 'binary' && UNPRINTABLE_LABEL.test(column.type)))
    return { value: `cast(${name} as binary)`, type: 'blob', spelling: 'bytes' };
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
      return { ...plain('date'), spelling: 'time or zero' };
    case 'datetime':
      return { ...plain('timestamp'), spelling: 'time or zero' };
    case 'timestamp':
      return { ...plain('timestamptz', `concat(${name}, '+00:00')`), spelling: 'time or zero' };
    default:
      // JSON, UUID and the like, and TIME, which is a span of up to 838 hours.
      // CHAR, ENUM and SET need the cast too, or Spark would pad them with spaces, and binary ones would come as bytes.
      return plain('varchar');
  }
}
