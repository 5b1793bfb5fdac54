import { quoteText } from '../dialect.ts';

/** DuckDB takes every path to read as a pattern. This one matches only itself. */
function escapeGlob(path: string): string {
  return path.replace(/[*?[]/g, '[$&]');
}

export function pathList(paths: readonly string[]): string {
  return `[${paths.map((path) => quoteText(escapeGlob(path))).join(', ')}]`;
}
