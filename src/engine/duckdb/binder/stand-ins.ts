import { tokenize, type Range, type Token } from '../../../sql/index.ts';
import type { BindFailure } from '../../binder.ts';
import { SqlError } from '../../sql-error.ts';
import { failureOf, isName } from './failure.ts';

/** Text that takes the place of an unknown name. */
interface StandIn extends Range {
  readonly text: string;
}

const MOST_STAND_INS = 25;

/** DuckDB stops at the first failure of a select. To find more, each unknown name is replaced and the select tried again. */
export async function allFailures(
  select: string,
  first: SqlError,
  describe: (select: string) => Promise<unknown>,
): Promise<BindFailure[]> {
  const tokens = tokenize(select, 'duckdb');
  const failures: BindFailure[] = [];
  const standIns: StandIn[] = [];
  let tried = select;
  for (let error: unknown = first; error instanceof SqlError; error = await describe(tried)) {
    const offset = offsetIn(tried, error);
    const failure = failureOf(error, tokens, offset === undefined ? undefined : originalOffset(offset, standIns));
    // Other kinds of failure may come of the stand-ins.
    const isNewName = failure.name !== undefined && !failures.some(({ name }) => name === failure.name);
    if (failures.length === 0 || isNewName) failures.push(failure);
    const standIn = offset === undefined ? undefined : standInFor(failure, tokens);
    if (!standIn || standIns.some(({ start }) => start === standIn.start) || standIns.length === MOST_STAND_INS) break;
    standIns.push(standIn);
    standIns.sort((a, b) => a.start - b.start);
    tried = standIns.reduceRight((sql, { start, end, text }) => sql.slice(0, start) + text + sql.slice(end), select);
  }
  return failures;
}

function offsetIn(select: string, { statement, offset }: SqlError): number | undefined {
  if (offset === undefined) return undefined;
  return Math.max(0, Math.min(offset - statement.indexOf(select), select.trimEnd().length));
}

function originalOffset(offset: number, standIns: readonly StandIn[]): number {
  return standIns.reduce(
    (at, { start, end, text }) => (at > start ? Math.max(start, at - text.length + end - start) : at),
    offset,
  );
}

function standInFor({ kind, message, range }: BindFailure, tokens: readonly Token[]): StandIn | undefined {
  const last = tokens.findIndex(({ end }) => end === range?.end);
  if (!range || !isName(tokens[last])) return undefined;
  if (tokens[last + 1]?.key !== '(') return kind === 'column' ? { ...range, text: 'null' } : undefined;
  return kind === 'function' && message.startsWith('Scalar') ? { ...range, text: 'concat' } : undefined;
}
