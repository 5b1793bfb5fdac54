import type { Compiler, RenderedSql } from '../compile/compiler.ts';
import type { ModelNode, Node, TestNode } from '../compile/node.ts';
import { type Diagnostic, WhError, withoutRepeats } from '../diagnostics/diagnostic.ts';
import type { Session } from '../engine/engine.ts';
import { findColumn } from '../engine/relation.ts';
import type { Context } from './context.ts';
import { checkDocumented, checkColumnSettings } from './expected.ts';
import type { Finding } from './finding.ts';
import { marksOf } from './marks.ts';
import { occasionsOf, withoutDates, type Occasion } from './occasions.ts';
import { relationOf } from './relations.ts';
import { analyzeSelect, tracedColumns, type Select } from './select.ts';
import { anyOf, fieldOf } from './sql/value.ts';
import { columnsOfTable } from './stored.ts';
import { everythingRead, parse, trace } from './trace.ts';
import { uncheckedBecause } from './verdict.ts';

type Subject = Omit<Select, 'rendered'>;

/** Analyses each select that the node's template can give, and leaves an empty table for the node's readers. */
export async function analyzeModel(
  context: Context,
  node: ModelNode | TestNode,
  parents: readonly Finding[],
): Promise<Finding> {
  const seen = new Set<string>();
  const occasions = occasionsOf(node, context);
  let selected: Finding | undefined;
  let itself: Finding | undefined;
  for (const occasion of occasions) {
    const found = await analyzeOccasion(context, { node, parents, itself }, occasion, seen);
    if (!found) continue;
    selected = selected ? merged(selected, found) : found;
    itself = await store(context, selected, itself);
  }
  if (!selected || !itself) throw new Error(`${node.id} was never rendered.`);
  const exposed = selected.exposed || marksOf(node).length > 0;
  if (node.kind === 'test') return { ...selected, exposed };

  for (const occasion of exposed && context.hasForeignMacro(node) ? occasions : []) {
    selected = merged(selected, await traceForeign(context, { node, parents, itself }, occasion));
    itself = await store(context, selected, itself);
  }
  const errors = [...selected.errors, ...checkColumnSettings(node, selected, itself), ...checkDocumented(node, itself)];
  return { ...itself, errors, exposed };
}

/** Undefined if the select is one of those `seen`. */
async function analyzeOccasion(
  context: Context,
  subject: Subject,
  occasion: Occasion,
  seen: Set<string>,
): Promise<Finding | undefined> {
  const { node, parents } = subject;
  const first = await render(context, context.compiler, subject, occasion);
  const { rendered, errors, queried } =
    first.rendered || !context.foreign ? first : await render(context, context.foreign.compiler, subject, occasion);
  if (!rendered && queried) return opaque(node, parents, QUERIES);
  if (!rendered) return { ...opaque(node, parents, 'its template fails'), errors, unchecked: undefined };
  const undated = withoutDates(rendered.sql);
  if (seen.has(undated)) return undefined;
  seen.add(undated);
  const found = await analyzeSelect(context, { ...subject, rendered });
  if (!queried) return found;
  // With real rows the template may write any other SQL, so neither its faults nor the lack of them prove anything.
  return { ...opaque(node, found.reads, QUERIES), columns: found.columns };
}

const QUERIES = 'its template queries the warehouse, so its SQL depends on the data';

interface Rendering {
  readonly rendered?: RenderedSql;
  readonly errors: readonly Diagnostic[];
  readonly queried: boolean;
}

async function render(
  context: Context,
  compiler: Compiler,
  { node, parents }: Subject,
  occasion: Occasion,
): Promise<Rendering> {
  let queried = false;
  const session = (): Promise<Session> => {
    // Even a list of columns is then only a part of the real one.
    queried ||= parents.some(({ complete }) => !complete);
    return context.scratch.templateSession(() => (queried = true));
  };
  try {
    const rendered = await compiler.render(node, { ...context.renderOptions, ...occasion, session });
    return { rendered, errors: [], queried };
  } catch (error) {
    if (!(error instanceof WhError)) throw error;
    return { errors: error.diagnostics, queried };
  }
}

/** A user's macro may select other columns for the warehouse's engine than it does for DuckDB. */
async function traceForeign(context: Context, subject: Subject, occasion: Occasion): Promise<Finding> {
  const { node, parents, itself } = subject;
  const { rendered, queried } = await render(context, context.foreign?.compiler ?? context.compiler, subject, occasion);
  if (!rendered || queried) return opaque(node, parents, QUERIES);
  const reads = itself ? [...parents, itself] : parents;
  const table = trace(await parse(context.scratch, rendered), {
    relations: context.relations,
    reads,
    missing: [],
    prepared: false,
  });
  return { node, ...tracedColumns(table), errors: [], exposed: true };
}

/** A node of which nothing is known but what it reads. */
function opaque(node: Node, reads: readonly Finding[], reason: string): Finding {
  const unchecked = uncheckedBecause(node, `${reason}.`);
  const exposed = reads.some((read) => read.exposed);
  return { node, columns: [], rest: everythingRead(reads, reason), complete: false, errors: [], unchecked, exposed };
}

/** A table that both selects write to. */
function merged(first: Finding, second: Finding): Finding {
  const added = second.columns.filter(({ name }) => !findColumn(first.columns, name));
  const rests = [first.rest, second.rest].filter((rest) => rest !== undefined);
  const valueIn = ({ columns, rest }: Finding, name: string): Finding['rest'] =>
    findColumn(columns, name)?.value ?? (rest && fieldOf(rest, name));
  return {
    node: first.node,
    columns: [...first.columns, ...added].map((column) => ({
      ...column,
      value: anyOf([first, second].flatMap((side) => valueIn(side, column.name) ?? [])),
    })),
    rest: rests.length > 0 ? anyOf(rests) : undefined,
    complete: first.complete && second.complete,
    errors: withoutRepeats([...first.errors, ...second.errors]),
    unchecked: first.unchecked ?? second.unchecked,
    exposed: first.exposed || second.exposed,
  };
}

async function store(context: Context, selected: Finding, before: Finding | undefined): Promise<Finding> {
  const { node } = selected;
  if (node.kind !== 'model' && node.kind !== 'snapshot') return selected;
  const stored = { ...selected, ...columnsOfTable(node, selected, context.compiler.hasMaterialization(node)) };
  const isDeclared = before?.columns.length === stored.columns.length;
  const keptTypes = isDeclared
    ? before.columns.some(({ type }) => type)
    : await context.scratch.declare(relationOf(node), stored.columns);
  return keptTypes ? stored : { ...stored, columns: stored.columns.map((column) => ({ ...column, type: undefined })) };
}
