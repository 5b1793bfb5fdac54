import type { RenderedSql } from '../compile/compiler.ts';
import type { Node, RelationNode } from '../compile/node.ts';
import { tablesIn } from '../engine/duckdb/scratch-syntax.ts';
import { findColumn, type Column } from '../engine/relation.ts';
import { bind } from './bind.ts';
import type { Context } from './context.ts';
import { isTyped, UNKNOWN_COLUMNS, type Columns, type Finding } from './finding.ts';
import { isRelationNode } from './relations.ts';
import { fitted, isGap, type Table } from './sql/table.ts';
import { anyOf, blend, CONSTANT } from './sql/value.ts';
import { parse, trace, type Parsed } from './trace.ts';
import { judge, uncheckedBecause } from './verdict.ts';

export interface Select {
  readonly node: Node;
  readonly rendered: RenderedSql;
  readonly parents: readonly Finding[];
  /** What `this` is, once an earlier select of the node has told. */
  readonly itself: Finding | undefined;
}

/** Binds one select of a node, and traces it if that is wanted, or is the only way to learn its columns. */
export async function analyzeSelect(
  context: Context,
  select: Select,
): Promise<Finding & { readonly reads: readonly Finding[] }> {
  const { node, rendered, parents } = select;
  let parsing: Promise<Parsed> | undefined;
  const parsed = (): Promise<Parsed> => (parsing ??= parse(context.scratch, rendered));

  const others = await Promise.all(
    (await namedByHand(context, select, parsed)).map((other) => findingOf(context, select, other)),
  );
  const reads = [...parents, ...others];
  const exposed = reads.some((read) => read.exposed);
  const { columns: bound, faults } = await bind(context.scratch, context.scratch.requote(rendered.sql));
  const verdict = judge(context, node, rendered, faults, reads);
  const typed = reads.every(isTyped);

  const isPlain = reads.every(({ rest }) => !rest) && !/pivot/i.test(rendered.sql);
  if (bound && isPlain && !exposed && context.trace === 'exposed') {
    const columns = bound.map(({ name, type }) => ({ name, type: typed ? type : undefined, value: CONSTANT }));
    return { node, reads, exposed, columns, rest: undefined, complete: true, ...verdict };
  }

  const { pivotsOnData } = await parsed();
  const missing = faults.flatMap(({ kind, name }) => (kind === 'column' && name !== undefined ? [name] : []));
  // Other engines write text in double quotes.
  if (!context.scratch.native) missing.push(...(rendered.sql.match(/"[^"]*"/g) ?? []).map((text) => text.slice(1, -1)));
  const prepared = node.config.pre_hook.length > 0 || node.config.sql_header !== undefined;
  const table = trace(await parsed(), { relations: context.relations, reads, missing, prepared });
  const trusted = { types: typed, names: !pivotsOnData && reads.every((read) => read.complete) };
  const columns = bound
    ? boundColumns(table, bound, trusted, !pivotsOnData && reads.every(({ rest }) => !rest))
    : tracedColumns(table);
  const pivotNote =
    pivotsOnData && !columns.complete ? uncheckedBecause(node, PIVOT_REASON, { hint: PIVOT_HINT }) : undefined;
  return { node, reads, exposed, ...columns, errors: verdict.errors, unchecked: verdict.unchecked ?? pivotNote };
}

const PIVOT_REASON = 'the columns of its PIVOT depend on the data.';
const PIVOT_HINT = 'List the values with IN (...), and its columns are checked too.';

/** The tables of the project that the select reads and that aren't among the node's parents. Its own is one. */
async function namedByHand(
  context: Context,
  { node, rendered }: Select,
  parsed: () => Promise<Parsed>,
): Promise<RelationNode[]> {
  const { relations } = context;
  const mentioned = relations.mentionedIn(rendered.sql).filter(({ id }) => !node.parents.includes(id));
  if (mentioned.length === 0) return [];
  const { tree } = await parsed();
  // These functions take the names of tables as text.
  if (!tree || /\b(?:query|query_table|identifier)\s*\(/i.test(rendered.sql)) return mentioned;
  const references = tablesIn(tree);
  return mentioned.filter((other) => references.some((reference) => relations.isMeant(other, reference)));
}

async function findingOf(context: Context, { node, itself }: Select, other: RelationNode): Promise<Finding> {
  const isItself = isRelationNode(node) && other.id === node.id;
  const found = isItself ? itself : await context.findingFor(node, other);
  return found ?? { node: other, ...UNKNOWN_COLUMNS, errors: [], exposed: !isItself };
}

function boundColumns(
  table: Table,
  bound: readonly Column[],
  trusted: { types: boolean; names: boolean },
  exact: boolean,
): Columns {
  const names = bound.map(({ name }) => name);
  const columns = fitted(table, names).map(({ name = '', value }) => ({
    name,
    type: trusted.types ? findColumn(bound, name)?.type : undefined,
    value,
  }));
  const gaps = exact ? [] : table.filter(isGap).map(({ value }) => value);
  return { columns, rest: gaps.length > 0 ? anyOf(gaps) : undefined, complete: trusted.names || gaps.length === 0 };
}

export function tracedColumns(table: Table): Columns {
  const columns = table.flatMap(({ name, value }) => (name ? [{ name, type: undefined, value }] : []));
  const others = table.flatMap((entry) => (entry.name ? [] : [isGap(entry) ? entry.value : blend([entry.value])]));
  return { columns, rest: others.length > 0 ? anyOf(others) : undefined, complete: others.length === 0 };
}
