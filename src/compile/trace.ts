import type { RenderedSql } from './compiler.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import type { Location } from '../diagnostics/location.ts';
import { SqlError } from '../engine/sql-error.ts';

/** Runs `work`, and points its SQL errors at the user's own line. `work` may add to `rendered` as it goes. */
export async function traced<T>(rendered: readonly RenderedSql[], work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof SqlError)) throw error;
    const location = locationOf(error, rendered);
    throw new WhError(error.diagnostics.map((diagnostic) => ({ ...diagnostic, location })));
  }
}

function locationOf({ statement, offset }: SqlError, rendered: readonly RenderedSql[]): Location | undefined {
  for (const each of rendered.toReversed()) {
    const start = offset === undefined ? -1 : statement.lastIndexOf(each.sql, offset);
    if (offset !== undefined && start >= 0 && offset <= start + each.sql.length + 1) {
      return each.locate(Math.min(offset - start, each.sql.length - 1));
    }
  }
  const last = rendered.at(-1);
  return last && { file: last.locate(last.sql.length - 1).file };
}
