import { WhError } from '../diagnostics/diagnostic.ts';

/** The code of an error that another transaction caused, by changing the same thing at the same time. */
export const WRITE_CONFLICT = 'write-conflict';

/** The database refused a statement. The compiler turns `offset` into a line of the user's own file. */
export class SqlError extends WhError {
  readonly statement: string;
  /** Into `statement`, in UTF-16 units, where the database gave a position. */
  readonly offset: number | undefined;

  constructor(message: string, statement: string, offset?: number, code = 'sql-error', hint?: string) {
    super({ code, message, hint });
    this.statement = statement;
    this.offset = offset;
  }
}
