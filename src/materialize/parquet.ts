// Rows that must leave a transaction, as for Python, go as Parquet, which any version of DuckDB reads. Columns are numbered there.
import type { Dialect } from '../engine/engine.ts';
import type { Column } from '../engine/relation.ts';

/** Parquet would round or lose values of these types, so they travel as text. */
export const AS_TEXT = /HUGEINT|BIGNUM|VARINT|INTERVAL|\bBIT\b|TIME WITH TIME ZONE|TIME_NS/;

export function writeOut(dialect: Dialect, select: string, columns: readonly Column[], path: string): string {
  const items = columns.map(
    ({ name, type }, index) =>
      `${AS_TEXT.test(type) ? `cast(${dialect.quoteName(name)} as varchar)` : dialect.quoteName(name)} as c${index}`,
  );
  return `copy (select ${items.join(', ')} from (\n${select}\n)) to ${dialect.quoteText(path)} (format parquet)`;
}

export function readBack(dialect: Dialect, path: string, columns: readonly Column[]): string {
  const items = columns.map(({ name, type }, index) => `cast(c${index} as ${type}) as ${dialect.quoteName(name)}`);
  return `select ${items.join(', ')} from read_parquet(${dialect.quoteText(path)}, hive_partitioning = false)`;
}
