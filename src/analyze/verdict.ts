import type { RenderedSql } from '../compile/compiler.ts';
import { labelOf, type Node } from '../compile/node.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { locate, type Location } from '../diagnostics/location.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import type { Fault } from '../engine/duckdb/scratch-fault.ts';
import type { Context } from './context.ts';
import { isTyped, type Finding } from './finding.ts';

export interface Verdict {
  readonly errors: readonly Diagnostic[];
  readonly unchecked?: Diagnostic | undefined;
}

export function uncheckedBecause(
  node: Node,
  reason: string,
  more: { hint?: string; location?: Location } = {},
): Diagnostic {
  const message = `${labelOf(node)} is unchecked: ${reason}`;
  return { code: 'unchecked', severity: 'warning', message, location: locate(node.file, node.offset), ...more };
}

const CODES: Readonly<Record<Fault['kind'], string>> = {
  syntax: 'syntax-error',
  column: 'unknown-column',
  function: 'unknown-function',
  table: 'unknown-table',
  type: 'type-error',
  outside: 'sql-error',
  other: 'sql-error',
};

/** Sorts the faults of a select into mistakes, and those that may come of what the scratch database lacks. */
export function judge(
  context: Context,
  node: Node,
  rendered: RenderedSql,
  faults: readonly Fault[],
  reads: readonly Finding[],
): Verdict {
  const place = (fault: Fault): Location => rendered.locate(fault.offset ?? Math.max(0, rendered.sql.search(/\S/)));
  const foreign = context.scratch.native ? undefined : faults.find((fault) => mayBeOtherDialect(fault, rendered.sql));
  if (foreign) {
    const reason = `it is in SQL that DuckDB, which does the checking, doesn't accept. ${foreign.message}`;
    return { errors: [], unchecked: uncheckedBecause(node, reason, { location: place(foreign) }) };
  }
  const errors: Diagnostic[] = [];
  let unchecked: Diagnostic | undefined;
  for (const fault of faults) {
    const doubt = doubtAbout(fault, rendered.sql, context, reads);
    if (doubt) unchecked ??= uncheckedBecause(node, doubt.reason, { hint: doubt.hint, location: place(fault) });
    else
      errors.push({
        code: CODES[fault.kind],
        message: fault.message,
        hint: fault.hint ?? hintFor(fault, reads),
        location: place(fault),
      });
  }
  return { errors, unchecked };
}

/** Hive's dialects write text in double quotes, and units of time as bare words. */
function mayBeOtherDialect({ kind, name = '', offset = 0 }: Fault, sql: string): boolean {
  if (kind !== 'column') return kind !== 'table';
  return (
    sql[offset] === '"' || /^(?:year|quarter|month|week|day|dayofyear|hour|minute|(?:milli|micro)?second)$/i.test(name)
  );
}

function doubtAbout(
  fault: Fault,
  sql: string,
  context: Context,
  reads: readonly Finding[],
): { reason: string; hint?: string } | undefined {
  const { kind, name = '' } = fault;
  if (kind === 'syntax') return undefined;
  if (kind === 'outside') return { reason: `it needs a file or an extension that isn't at hand. ${fault.message}` };
  if (kind === 'function') {
    const mayExist = context.scratch.lacksExtensions || context.isCreatedByUser(name);
    return mayExist ? { reason: `it uses ${name}, which only the warehouse may have.` } : undefined;
  }
  if (kind === 'table') {
    // A bare name that nothing creates is far more often a slip than a table that was made outside the project.
    if (!isQualified(fault, sql) && !context.isCreatedByUser(name) && context.relations.mentionedIn(name).length === 0)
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

function isQualified({ message, offset = 0 }: Fault, sql: string): boolean {
  return message.startsWith('Catalog') || /^(?:"[^"]*"|[^\s.,()]+)\s*\./.test(sql.slice(offset));
}

function hintFor({ kind, name = '', candidates }: Fault, reads: readonly Finding[]): string | undefined {
  if (kind === 'table')
    return "Name a model with ref(), and any other table with source(). If it is a CTE's name, check the spelling.";
  const close = didYouMean(
    name,
    candidates.map((candidate) => candidate.replace(/^.*\./, '')),
  );
  const declared = reads.find(({ node, rest }) => node.kind === 'source' && rest);
  return (
    close ??
    (kind === 'column' && declared ? `If ${labelOf(declared.node)} has this column, declare it there.` : undefined)
  );
}
