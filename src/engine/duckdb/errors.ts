import { messageOf } from '../../diagnostics/diagnostic.ts';
import { SqlError, WRITE_CONFLICT } from '../sql-error.ts';
import { hintForSlip } from './slips.ts';

/** What DuckDB reports under `errors_as_json`. */
interface Report {
  readonly exception_type?: string;
  readonly exception_message?: string;
  readonly position?: string;
}

export function toSqlError(error: unknown, statement: string): SqlError {
  const text = messageOf(error);
  const { exception_type: type, exception_message: message = text, position } = readReport(text);
  const offset = position === undefined ? undefined : offsetOf(statement, Number(position), type === 'Parser');
  const code =
    type?.startsWith('Transaction') && /conflict|another transaction/i.test(message) ? WRITE_CONFLICT : undefined;
  const hint = hintForSlip(message, statement, offset);
  return new SqlError(type === undefined ? message : `${type} error: ${message}`, statement, offset, code, hint);
}

function readReport(text: string): Report {
  try {
    return JSON.parse(text.slice(text.indexOf('{"exception_type"'))) as Report;
  } catch {
    return {};
  }
}

/** The parser counts characters, and everything after it counts bytes. */
function offsetOf(statement: string, position: number, inCharacters: boolean): number {
  if (inCharacters) return Array.from(statement).slice(0, position).join('').length;
  return Buffer.from(statement).subarray(0, position).toString().length;
}
