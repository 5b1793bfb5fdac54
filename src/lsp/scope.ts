// The columns that are in scope at the cursor, from the text of the buffer as it stands.
import type { AnalyzedColumn, NodeAnalysis } from '../analyze/node-analysis.ts';
import { isRelationNode, relationOf } from '../analyze/relations.ts';
import { findColumn } from '../engine/relation.ts';
import { isHive, type Node, type RelationNode } from '../compile/node.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import type { Cursor } from './places.ts';
import { referenceOf, writtenCalls } from './syntax/calls.ts';
import { nameIn, syntaxOf } from './syntax/names.ts';
import { sqlScopeAt, type SqlScope } from './syntax/sql-scope.ts';
import { tagsIn } from './syntax/tags.ts';
import type { ProjectView } from './view.ts';

export interface Scope extends SqlScope {
  readonly node: Node;
  /** Analyses one of the scope's queries. */
  analyze(select: string): Promise<NodeAnalysis>;
}

/** Stands at the cursor while the template is rendered, to find that place in the SQL. */
const MARKER = 'wh_cursor_0';

export async function scopeAt(view: ProjectView, cursor: Cursor): Promise<Scope | undefined> {
  const node = view.nodeAt(cursor.file, cursor.offset);
  if (!node) return undefined;
  await view.prepare([node]);
  const { text } = cursor.file;
  const marked = blockAround(text.slice(0, cursor.offset) + MARKER + text.slice(cursor.offset));
  const parents = new Set(view.workspace.graph.parents(node.id).filter(isRelationNode));
  const sql = (await rendered(view, node, marked, parents)) ?? withoutJinja(view, node, marked, parents);
  const offset = sql.indexOf(MARKER);
  if (offset === -1) return undefined;
  const others = [...parents].filter(({ id }) => id !== node.id && view.workspace.graph.nodes.has(id));
  return {
    ...sqlScopeAt(sql.replaceAll(MARKER, ''), offset, syntaxOf(view.workspace, node)),
    node,
    analyze: async (select) => withTypesOfCopies(view, await view.analysis.analyzeSql(node, select, others)),
  };
}

/** Of a file of snapshots, the body of the block that has the marker. */
function blockAround(text: string): string {
  const parts = text.split(/\{%[-+]?\s*(?:end)?snapshot\b[^%]*%\}/);
  return parts.find((part) => part.includes(MARKER)) ?? text;
}

/** Undefined if the template fails, or takes no branch that has the marker. */
async function rendered(
  view: ProjectView,
  node: Node,
  text: string,
  parents: Set<RelationNode>,
): Promise<string | undefined> {
  const options = { ...view.analysis.renderOptions, asWritten: true };
  const noting = (parent: RelationNode): string => parents.add(parent) && tableIn(view, node, parent);
  for (const [isIncremental, isFirstDay] of [
    [false, false],
    [true, false],
    [false, true],
  ] as const) {
    try {
      const variant = { ...options, day: view.day.day, isIncremental, isFirstDay, silent: true, substitute: noting };
      const { sql } = await view.workspace.compiler.renderInline(text, variant, node);
      if (sql.includes(MARKER)) return sql;
    } catch (error) {
      if (!(error instanceof WhError)) throw error;
    }
  }
  return undefined;
}

function tableIn({ workspace }: ProjectView, node: Node, parent: RelationNode): string {
  const relation = relationOf(parent);
  if (!isHive(node)) return workspace.engine.dialect.relationName(relation);
  return [relation.schema, relation.name].map((part) => nameIn(workspace, node, part)).join('.');
}

/** The text with the table of each `ref` and `source`, and without its other tags. */
function withoutJinja(view: ProjectView, node: Node, text: string, parents: Set<RelationNode>): string {
  const [tag] = tagsIn(text);
  if (!tag) return text;
  // A tag that is half written would swallow the next one, or all that is left.
  const written = text.slice(tag.start, tag.end);
  const isSound = tag.opener === '{#' || (tag.isClosed && !/\n[^]*\{[{%]/.test(written.replaceAll(/"[^"]*"/g, '')));
  const end = isSound ? tag.end : tag.start + written.search(/\n|$/);
  const [call] = tag.opener === '{{' ? writtenCalls({ path: '', text: text.slice(tag.start, end) }) : [];
  const reference = call && referenceOf(call);
  const parent = reference && view.findNode(reference);
  if (parent) parents.add(parent);
  const name = parent ? tableIn(view, node, parent) : reference ? 'wh_unknown' : '';
  const standIn = text.slice(tag.start, end).includes(MARKER) ? MARKER : name;
  return `${text.slice(0, tag.start)} ${standIn} ${withoutJinja(view, node, text.slice(end), parents)}`;
}

/** A query that DuckDB can't bind still has the types of the columns that it only passes on. */
function withTypesOfCopies(view: ProjectView, analysis: NodeAnalysis): NodeAnalysis {
  if (analysis.columns.every(({ type }) => type !== undefined)) return analysis;
  const analyses = view.analysis.latest();
  const typeOf = ({ value: { inputs } }: AnalyzedColumn): string | undefined => {
    const [input] = inputs;
    if (!input || inputs.length > 1 || input.derivation !== 'copy' || input.from.length + input.to.length !== 1)
      return undefined;
    return findColumn(analyses.get(input.table)?.columns ?? [], input.from[0] ?? '')?.type;
  };
  return {
    ...analysis,
    columns: analysis.columns.map((column) => ({ ...column, type: column.type ?? typeOf(column) })),
  };
}
