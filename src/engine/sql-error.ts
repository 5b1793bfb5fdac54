import { WhError } from '../diagnostics/diagnostic.ts';

/** The database refused a statement. The compiler turns `offset` into a line of the user's own file. */
export class SqlError extends WhError {
  readonly statement: string;
  /** Into `statement`, in UTF-16 units, where the database gave a position. */
  readonly offset: number | undefined;

  constructor(message: string, statement: string, offset?: number) {
    super({ code: 'sql-error', message });
    this.statement = statement;
    this.offset = offset;
  }
}
