import type { RenderedSql } from '../../compile/compiler.ts';
import { labelOf, type Node } from '../../compile/node.ts';
import type { DiagnosticCode } from '../../diagnostics/codes.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { Location } from '../../diagnostics/location.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import type { BindFailure } from '../../engine/binder.ts';
import { tokenize } from '../../sql/index.ts';
import type { AnalysisContext } from '../context.ts';
import { isTyped, uncheckedBecause, type NodeAnalysis } from '../node-analysis.ts';
import { locateSpan } from '../trace/span.ts';
import { sameName } from '../trace/table.ts';

const CODES: Readonly<Record<BindFailure['kind'], DiagnosticCode>> = {
  syntax: 'syntax-error',
  column: 'unknown-column',
  function: 'unknown-function',
  table: 'unknown-table',
  type: 'type-error',
  outside: 'sql-error',
  other: 'sql-error',
};

/** Sorts the failures of a select into mistakes, and those that may come of what the binder lacks. */
export function classifyFailures(
  context: AnalysisContext,
  node: Node,
  rendered: RenderedSql,
  failures: readonly BindFailure[],
  reads: readonly NodeAnalysis[],
): Pick<NodeAnalysis, 'errors' | 'unchecked'> {
  const place = ({ range }: BindFailure): Location =>
    range ? locateSpan({ rendered, ...range }) : rendered.locate(Math.max(0, rendered.sql.search(/\S/)));
  const foreign = context.binder.native
    ? undefined
    : failures.find((failure) => mayBeOtherDialect(failure, rendered.sql));
  if (foreign) {
    const reason = `it is in SQL that DuckDB, which does the checking, doesn't accept. ${foreign.message}`;
    return { errors: [], unchecked: uncheckedBecause(node, reason, { location: place(foreign) }) };
  }
  const errors: Diagnostic[] = [];
  let unchecked: Diagnostic | undefined;
  for (const failure of failures) {
    const doubt = doubtAbout(failure, rendered.sql, context, reads);
    if (doubt) unchecked ??= uncheckedBecause(node, doubt.reason, { hint: doubt.hint, location: place(failure) });
    else
      errors.push({
        code: CODES[failure.kind],
        message: failure.message,
        hint: failure.hint ?? hintFor(failure, rendered.sql, reads),
        location: place(failure),
      });
  }
  return { errors, unchecked };
}

/** HiveQL is refused for its types as well as its names, so nothing is certain unless all of those are known. */
export function classifyRefusals(
  node: Node,
  refusals: readonly Diagnostic[],
  reads: readonly NodeAnalysis[],
): Pick<NodeAnalysis, 'errors' | 'unchecked'> {
  const vague = reads.find((read) => !read.complete || !isTyped(read));
  const outside = refusals.find(({ code }) => code === 'hive-unknown-table');
  if (!vague && !outside) return { errors: refusals, unchecked: undefined };
  const reason = vague
    ? `not all the columns and types of ${labelOf(vague.node)} are known.`
    : "it reads a table whose columns wh doesn't know.";
  const hint = 'Declare every column of its sources with its data_type.';
  return { errors: [], unchecked: uncheckedBecause(node, reason, { hint, location: refusals[0]?.location }) };
}

/** Hive's dialects write text in double quotes, and units of time as bare words. */
function mayBeOtherDialect({ kind, name = '', range }: BindFailure, sql: string): boolean {
  if (kind !== 'column') return kind !== 'table';
  return (
    sql[range?.start ?? 0] === '"' ||
    /^(?:year|quarter|month|week|day|dayofyear|hour|minute|(?:milli|micro)?second)$/i.test(name)
  );
}

function doubtAbout(
  failure: BindFailure,
  sql: string,
  context: AnalysisContext,
  reads: readonly NodeAnalysis[],
): { reason: string; hint?: string } | undefined {
  const { kind, name = '' } = failure;
  if (kind === 'syntax') return undefined;
  if (kind === 'outside') return { reason: `it needs a file or an extension that isn't at hand. ${failure.message}` };
  if (kind === 'function') {
    const mayExist = context.binder.lacksExtensions || context.isCreatedByUser(name);
    return mayExist ? { reason: `it uses ${name}, which only the warehouse may have.` } : undefined;
  }
  if (kind === 'table') {
    // A bare name that nothing creates is far more often a slip than a table that was made outside the project.
    if (
      !isQualified(failure, sql) &&
      !context.isCreatedByUser(name) &&
      context.relations.mentionedIn(name).length === 0
    )
      return undefined;
    return {
      reason: `it reads ${name}, whose columns wh doesn't know.`,
      hint: 'Declare the table as a source, with its columns.',
    };
  }
  const vague = reads.find((read) => !read.complete || (kind !== 'column' && !isTyped(read)));
  if (!vague) return undefined;
  return {
    reason: `not all the ${vague.complete ? 'types' : 'columns'} of ${labelOf(vague.node)} are known.`,
    hint: vague.node.kind === 'source' ? 'Declare every column of that source with its data_type.' : undefined,
  };
}

function isQualified({ message, range }: BindFailure, sql: string): boolean {
  const written = range ? tokenize(sql.slice(range.start, range.end), 'spark-ansi') : [];
  return message.startsWith('Catalog') || written.length > 1;
}

function hintFor(
  { kind, name = '', candidates }: BindFailure,
  sql: string,
  reads: readonly NodeAnalysis[],
): string | undefined {
  if (kind === 'table')
    return "Name a model with ref(), and any other table with source(). If it is a CTE's name, check the spelling.";
  const offered = candidates.map((candidate) => candidate.replace(/^.*\./, ''));
  const close = didYouMean(name, offered) ?? (kind === 'column' ? slipAmong(name, sql, reads) : undefined);
  const declared = reads.find(({ node, rest }) => node.kind === 'source' && rest);
  return (
    close ??
    (kind === 'column' && declared ? `If ${labelOf(declared.node)} has this column, declare it there.` : undefined)
  );
}

/** DuckDB offers only a few columns, and none of a CTE. A name that some table has is no slip of spelling. */
function slipAmong(name: string, sql: string, reads: readonly NodeAnalysis[]): string | undefined {
  const aliases = [...sql.matchAll(/\bas\s+([\p{L}_][\p{L}\p{N}_]{2,})/giu)].map(([, alias = '']) => alias);
  const names = [...reads.flatMap(({ columns }) => columns.map((column) => column.name)), ...aliases];
  return name.length < 3 || names.some((other) => sameName(other, name)) ? undefined : didYouMean(name, names);
}
