import type { DuckDBConnection } from '@duckdb/node-api';

/** Fields that differ between spellings of the same thing. */
const SPELLING = new Set(['query_location', 'materialized', 'syntax_type', 'is_operator', 'is_implicit']);

/** How DuckDB's own parser reads a query, as text to compare. Undefined if it isn't one query that DuckDB can show. */
export async function duckdbReading(connection: DuckDBConnection, sql: string): Promise<string | undefined> {
  const reader = await connection.runAndReadAll('select json_serialize_sql($1::varchar)::varchar', [sql]);
  const json = (reader.getRows()[0][0] as string).replaceAll(/:(-?Infinity|NaN)\b/g, ':"$1"');
  const { error, statements } = JSON.parse(json);
  if (error || statements.length !== 1) return undefined;
  return JSON.stringify(statements[0].node, (key, value) => {
    if (SPELLING.has(key) || (key === 'schema' && value === 'main')) return undefined;
    if (key === 'schema' && value === '') return undefined;
    if (key === 'function_name' && value === 'position') return 'instr';
    return key === 'type_name' || key === 'name' ? String(value).toLowerCase() : value;
  });
}
