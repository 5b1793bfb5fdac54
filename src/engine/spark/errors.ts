import { redact } from '../../diagnostics/secrets.ts';
import { withoutValues } from '../error-words.ts';
import { SqlError } from '../sql-error.ts';

const JAVA_PREFIXES =
  /^(?:(?:[\w$]+\.)+[\w$]*(?:Exception|Error|Throwable): |Error running query: |Job aborted due to .*?\): )+/;
const ERROR_CLASS = /^\[[A-Z_.\d]+\] /;
/** Spark refused the statement itself, and so has read no value that it could quote. */
const BEFORE_ANY_ROW =
  /^(?:[\w.]+: |Error running query: |\[[A-Z_.\d]+\] )*org\.apache\.spark\.sql\.[\w.]*(?:Analysis|Parse|NoSuch\w+)Exception: /;
/** Where a message goes on with a copy of the statement, its plan or a Java stack. */
const APPENDIX = /;? ?(?:line \d+ pos \d+)?;\n|\n+== SQL|\s*SQLSTATE: \w{5}|\n\s+at [\w$.]+\(|\n\nDriver stacktrace/;

/** Spark's account of a failure, cut down to the cause, with the place in the statement if it names one. */
export function statementError(report: string, statement: string, hidesValues = false): SqlError {
  const outer = summary(report);
  // A failed task is reported as "Task failed while writing rows" or "Encountered error while reading file".
  const inner = summary(report.split(/^Caused by: /m).at(-1) ?? report);
  const message = /^\[(?:TASK_WRITE_FAILED|FAILED_READ_FILE)/.test(outer) && inner !== outer ? inner : outer;
  const cause = redact(message.replace('[USER_RAISED_EXCEPTION] ', ''));
  const heading = ERROR_CLASS.exec(message)?.[0] ?? '';
  const isHidden = hidesValues && !BEFORE_ANY_ROW.test(report);
  return new SqlError(cause, redact(statement), {
    offset: offsetIn(statement, report),
    safeMessage: isHidden ? heading + withoutValues(message.slice(heading.length), statement, 'spark') : undefined,
  });
}

function summary(report: string): string {
  let text = report.replace(JAVA_PREFIXES, '');
  // The server puts the error class in front of the exception, which repeats it.
  const repeated = text.replace(ERROR_CLASS, '');
  if (JAVA_PREFIXES.test(repeated)) text = repeated.replace(JAVA_PREFIXES, '');
  return (text.split(APPENDIX)[0] ?? text).trim();
}

function offsetIn(statement: string, report: string): number | undefined {
  const place = /line (\d+),? (pos|position) (\d+)/.exec(report);
  if (!place) return undefined;
  const lines = statement.split('\n');
  const line = Number(place[1]) - 1;
  // Both count characters, "pos" from 0 and "position" from 1.
  const column = Number(place[3]) - (place[2] === 'pos' ? 0 : 1);
  if (line >= lines.length) return undefined;
  const before = [
    ...lines.slice(0, line),
    Array.from(lines[line] ?? '')
      .slice(0, column)
      .join(''),
  ];
  return before.join('\n').length;
}
