import { isAbsolute, relative, resolve, sep } from 'node:path';

/** How Hive, Spark and DuckDB name the folder of a NULL. */
export const NULL_FOLDER = '__HIVE_DEFAULT_PARTITION__';

export interface FolderColumn {
  readonly name: string;
  readonly value: string | null;
}

/**
 * The columns in the names of the folders that lead to a file, such as `region=north`. A folder that the pattern spells
 * out is the same for all files, and counts only if `isDeclared` says that its column is wanted.
 */
export function folderColumns(
  root: string,
  pattern: string,
  path: string,
  isDeclared: (name: string) => boolean = () => false,
): FolderColumn[] {
  const spelledOut = new Set(resolve(root, pattern).split(sep));
  const folders = (isAbsolute(pattern) ? path : relative(root, path)).split(sep).slice(0, -1);
  const columns = folders.flatMap((folder) => {
    const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(folder) ?? [];
    if (name === undefined || (spelledOut.has(folder) && !isDeclared(unescaped(name)))) return [];
    return [{ name: unescaped(name), value: value === NULL_FOLDER ? null : unescaped(value) }];
  });
  return [...new Map(columns.map((column) => [column.name.toLowerCase(), column])).values()];
}

/** Hive escapes only a few characters, so a `%` that starts no escape is itself. */
function unescaped(text: string): string {
  return text.replace(/(?:%[\da-f]{2})+/gi, (escapes) => Buffer.from(escapes.replaceAll('%', ''), 'hex').toString());
}
