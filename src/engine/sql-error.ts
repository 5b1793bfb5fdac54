import type { DiagnosticCode } from '../diagnostics/codes.ts';
import { WhError, withValuesHidden } from '../diagnostics/diagnostic.ts';

/** The code of an error that another transaction caused, by changing the same thing at the same time. */
export const WRITE_CONFLICT = 'write-conflict';

interface SqlErrorDetails {
  readonly offset?: number | undefined;
  readonly code?: DiagnosticCode | undefined;
  readonly hint?: string | undefined;
  /** What to say in place of the database's own words, where those may quote personal data. */
  readonly safeMessage?: string | undefined;
}

/** The database refused a statement. The compiler turns `offset` into a line of the user's own file. */
export class SqlError extends WhError {
  /** The database's own words, which unlike `message` may hold personal values. */
  readonly report: string;
  readonly statement: string;
  /** Into `statement`, in UTF-16 units, where the database gave a position. */
  readonly offset: number | undefined;

  constructor(report: string, statement: string, details: SqlErrorDetails = {}) {
    const { offset, code = 'sql-error', hint, safeMessage = report } = details;
    super(withValuesHidden({ code, message: report, hint }, safeMessage));
    this.report = report;
    this.statement = statement;
    this.offset = offset;
  }
}
