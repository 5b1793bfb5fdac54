// The SQL macros that hooks have left in the warehouse, for a Python model whose own SQL calls them.
import type { Session } from '../../engine/engine.ts';
import { cellToText } from '../../engine/result.ts';

/** A row for each macro, with all its overloads. DuckDB doesn't tell a parameter's default, so that is lost. */
const MACROS = `
  select schema_name, function_name, string_agg(
    '(' || coalesce(array_to_string(list_transform(parameters,
      lambda name, place: concat_ws(' ', '"' || replace(name, '"', '""') || '"', parameter_types[place])), ', '), '') || ') as '
    || if(function_type = 'table_macro', 'table ', '') || macro_definition, ', ')
  from duckdb_functions()
  where not internal and macro_definition is not null and database_name in (current_database(), 'temp')
  group by schema_name, function_name, function_type`;

function namesCalledIn(text: string): string[] {
  return [...text.matchAll(/([\p{L}\p{N}_]+)"?\s*\(/gu)].map(([, name = '']) => name.toLowerCase());
}

/** Statements that make the macros which `texts` may call, each after those that it calls itself. */
export async function copyMacros(session: Session, texts: readonly string[]): Promise<string[]> {
  const called = texts.flatMap(namesCalledIn);
  if (called.length === 0) return [];
  const { dialect } = session;
  const macros = (await session.query(MACROS)).rows.map((row) => row.map((cell) => cellToText(cell)));
  const statements: string[] = [];
  const seen = new Set<string>();
  const copy = (wanted: string): void => {
    if (seen.has(wanted)) return;
    seen.add(wanted);
    for (const [schema = '', name = '', definition = ''] of macros) {
      if (name.toLowerCase() !== wanted) continue;
      namesCalledIn(definition).forEach(copy);
      statements.push(
        `create schema if not exists ${dialect.quoteName(schema)}`,
        `create or replace macro ${dialect.quoteName(schema)}.${dialect.quoteName(name)}${definition}`,
      );
    }
  };
  called.forEach(copy);
  return statements;
}
