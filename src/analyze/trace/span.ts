import type { RenderedSql } from '../../compile/compiler.ts';
import type { Location } from '../../diagnostics/location.ts';
import type { Range } from '../../sql/index.ts';

/** A part of a rendered select. It is cheap to keep, and `locateSpan` finds it in the user's file. */
export interface SqlSpan extends Range {
  readonly rendered: RenderedSql;
}

/** The location has an end only if the file has that very text there, and so not where a macro wrote some of it. */
export function locateSpan({ rendered, start, end }: SqlSpan): Location {
  const location = rendered.locate(start);
  const { line, column, excerpt } = location;
  if (line === undefined || column === undefined || end <= start) return location;
  const isVerbatim = excerpt?.at(-1)?.startsWith(rendered.sql.slice(start, end), column - 1);
  return isVerbatim ? { ...location, end: { line, column: column + end - start } } : location;
}
