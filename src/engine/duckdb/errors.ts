import { messageOf } from '../../diagnostics/diagnostic.ts';
import { failureIn } from '../../hive/values/sql.ts';
import { withoutValues } from '../error-words.ts';
import { SqlError, WRITE_CONFLICT } from '../sql-error.ts';
import { quoteText } from './dialect.ts';
import { hintForSlip } from './slips.ts';

/** What DuckDB reports under `errors_as_json`. */
interface Report {
  readonly exception_type?: string;
  readonly exception_message?: string;
  readonly position?: string;
}

/** The kinds of error that are about the statement or the machine, and not about a row. */
const WITHOUT_VALUES =
  /^(?:Parser|Syntax|Binder|Catalog|Dependency|Permission|Out of Memory|INTERRUPT|IO|HTTP|.*Extension.*)$/i;

export function toSqlError(error: unknown, statement: string, hidesValues = false): SqlError {
  const text = messageOf(error);
  const { exception_type: type, exception_message: message = text, position } = readReport(text);
  const offset = position === undefined ? undefined : offsetOf(statement, Number(position), type === 'Parser');
  const own = failureIn(message);
  if (own && statement.includes(quoteText(own.reason).slice(1, -1))) {
    const safeMessage = hidesValues ? own.reason : undefined;
    return new SqlError(`${own.reason} The value is ${own.value}.`, statement, { safeMessage });
  }
  const code =
    type?.startsWith('Transaction') && /conflict|another transaction/i.test(message) ? WRITE_CONFLICT : undefined;
  const hint = hintForSlip(message, statement, offset);
  const heading = type === undefined ? '' : `${type} error: `;
  const isHidden = hidesValues && !WITHOUT_VALUES.test(type ?? '');
  const safeMessage = isHidden ? heading + withoutValues(message, statement, 'duckdb') : undefined;
  return new SqlError(heading + message, statement, { offset, code, hint, safeMessage });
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
