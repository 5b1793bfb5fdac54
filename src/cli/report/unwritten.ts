import { WhError } from '../../diagnostics/diagnostic.ts';
import type { Printer } from './printer.ts';

/** For the artifacts of a run. The warehouse is as the report said, whatever becomes of those files. */
export function warnIfUnwritten(out: Printer, write: () => void): void {
  try {
    write();
  } catch (error) {
    if (!(error instanceof WhError)) throw error;
    out.diagnostics(error.diagnostics.map((found) => ({ ...found, severity: 'warning' })));
  }
}
