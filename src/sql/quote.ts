/** Names and text, written so that SQL reads them back as they are. `token-value.ts` does the reverse. */

/** A name for DuckDB and PostgreSQL. */
export function inDoubleQuotes(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** A name for Spark, Hive and MySQL. */
export function inBackticks(name: string): string {
  return `\`${name.replaceAll('`', '``')}\``;
}

/** A string for DuckDB, in which a backslash is a character like any other. */
export function standardString(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** A string for Spark and Hive, in which a backslash starts an escape. */
export function escapedString(text: string): string {
  return `'${text.replaceAll(/[\\']/g, '\\$&')}'`;
}

/** A name as the settings or the documentation have it, which may be in quotes. */
export function bareName(name: string): string {
  return name.trim().replace(/^(["`])(.*)\1$/, '$2');
}
