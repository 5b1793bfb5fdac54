import { type TableMeaning, type Scan, scansOf } from '../../analyze/reads/scans.ts';
import { ALL_DAYS } from '../../calendar/day-set.ts';
import { isBuildable, isEphemeral, type Node, type RelationNode } from '../../compile/node.ts';
import type { Column } from '../../engine/relation.ts';
import { dayColumnOf } from '../../project/storage.ts';
import { parseQuery, type TableFunction, type TableName } from '../../sql/index.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Outline } from '../outline.ts';
import { type NodeText, nodeTextOf, type TextSources } from './node-text.ts';
import { type Outside, outsideOf } from './outside.ts';
import type { RenderVariant } from './render.ts';

export type Mentioned = RelationNode | Outside;

export interface Mentions {
  readonly scans: readonly Scan<Mentioned>[];
  /** A table of the project that the SQL names, though the graph doesn't have it for a parent. */
  readonly hidden: RelationNode | undefined;
  /** Whether the answer rests on what the warehouse holds, which the steps before this one may change. */
  readonly isProvisional: boolean;
}

export interface MentionSearch extends TextSources {
  readonly outline: Outline;
  /** Whether the node's select is followed in place of its table. */
  follows(node: RelationNode): boolean;
  /** The columns of what can stand after `from`, if it is there. */
  describe(from: string): Promise<readonly Column[] | undefined>;
}

/** Stands for files that SQL which couldn't be parsed seems to read. */
const UNKNOWN_FILES: Outside = { from: '', paths: undefined };

/** Every table that a node's rendered SQL reads on one day, through the nodes that `follows` names. */
export async function mentionsOf(node: Node, variant: RenderVariant, search: MentionSearch): Promise<Mentions> {
  const { workspace, outline } = search;
  const { dialect } = workspace.engine;
  const above = outline.above(node, (ancestor) => isEphemeral(ancestor) || search.follows(ancestor));
  const texts = new Map<Node, NodeText>();
  for (const each of [node, ...above.filter((ancestor) => !isEphemeral(ancestor) && search.follows(ancestor))])
    texts.set(each, await nodeTextOf(each, each === node ? variant : { ...variant, isIncremental: false }, search));

  const columns = new Map<string, readonly Column[] | undefined>();
  const asked = new Set<string>();
  const columnsOf = (from: string) => (): readonly Column[] | undefined => {
    asked.add(from);
    return columns.get(from);
  };
  const created = new Set([...texts.values()].flatMap((text) => text.created));
  const reached = new Set<Node>([node]);
  let hidden: RelationNode | undefined;
  const apart = new Map([...texts.values()].flatMap((text) => [...text.apart]));

  const meaningOf = (written: TableName | TableFunction, sql: string, isHive: boolean): TableMeaning<Mentioned> => {
    const path = (written.kind === 'table' ? written.path : [...written.call.qualifier, written.call.name]).map(
      ({ text }) => text,
    );
    const inlined = apart.get(path.join('.'));
    if (inlined) return { kind: 'select', select: inlined };
    const named = workspace.compiler.nodeNamed(path);
    const table =
      named && isBuildable(named) && (written.kind === 'table') !== (named.storage.kind === 'table function')
        ? named
        : undefined;
    if (!table || (table !== node && !above.includes(table))) {
      if (created.has(path.at(-1)?.toLowerCase() ?? '')) return { kind: 'nothing' };
      if (table && !outline.graph.ancestors([table.id]).has(node.id)) hidden ??= table;
      const outside = isHive ? outsideOfHive(written, named, workspace) : outsideOf(written, sql);
      return outside ? { kind: 'undated', table: outside, columns: columnsOf(outside.from) } : { kind: 'nothing' };
    }
    reached.add(table);
    const select = table === node ? undefined : texts.get(table)?.select;
    if (select && sql !== select.sql) return { kind: 'select', select };
    const dayColumn = dayColumnOf(table.storage);
    const own = columnsOf(dialect.relationName(table.relation));
    if (dayColumn !== undefined) return { kind: 'dated', table, dayColumn, columns: own };
    return outline.isDaily(table) || table.kind === 'seed' || !outline.isDaily(node)
      ? { kind: 'whole', table }
      : { kind: 'undated', table, columns: own };
  };

  const { select } = texts.get(node) ?? {};
  let scans = select && scansOf(select, variant.day, meaningOf);
  const wanted = outline.isDaily(node) ? [...asked] : [];
  if (select && wanted.length > 0) {
    for (const from of wanted) columns.set(from, await search.describe(from));
    scans = scansOf(select, variant.day, meaningOf);
  }

  // Whatever may be read in a way that wasn't followed counts as read whole.
  const unbounded = new Set<Mentioned>();
  const readWhole = (reader: Node): void => {
    const parents = outline.above(reader, (ancestor) => isEphemeral(ancestor) || search.follows(ancestor));
    for (const parent of parents.filter((each) => !isEphemeral(each))) unbounded.add(asMentioned(parent, workspace));
    if ([reader, ...parents].some((each) => texts.get(each)?.readsFiles)) unbounded.add(UNKNOWN_FILES);
  };
  for (const [reader, text] of texts) {
    if (!scans || (reached.has(reader) && !text.select)) readWhole(reader);
    for (const parent of reached.has(reader) ? outline.above(reader, isEphemeral) : []) {
      const isOnlyNamed =
        !reached.has(parent) &&
        isBuildable(parent) &&
        [dialect.quoteName(parent.relation.name), `\`${parent.relation.name}\``].some((name) =>
          text.all.includes(name),
        );
      if (!isOnlyNamed && !text.besideSelect.has(parent.relation.name.toLowerCase())) continue;
      if (!isEphemeral(parent)) unbounded.add(asMentioned(parent, workspace));
      if (isEphemeral(parent) || search.follows(parent)) readWhole(parent);
    }
  }
  if (
    node.reads.itself &&
    isBuildable(node) &&
    (!scans || texts.get(node)?.besideSelect.has(node.relation.name.toLowerCase()))
  )
    unbounded.add(node);
  return {
    scans: [...(scans ?? []), ...[...unbounded].map((table) => ({ table, days: ALL_DAYS, picks: [] }))],
    hidden,
    isProvisional: wanted.length > 0 || [...texts.values()].some(({ isGuess }) => isGuess),
  };
}

function asMentioned(node: RelationNode, { engine }: Workspace): Mentioned {
  if (node.kind !== 'source' || node.origin !== undefined) return node;
  return { from: node.table.externalLocation ?? engine.dialect.relationName(node.relation), paths: undefined };
}

/** The planner will query it, so its name has to be in the engine's SQL. */
function outsideOfHive(
  written: TableName | TableFunction,
  named: RelationNode | undefined,
  { engine }: Workspace,
): Outside | undefined {
  if (written.kind !== 'table') return undefined;
  const { dialect } = engine;
  const name = written.path.flatMap(({ text }) => text.split('.')).map((part) => dialect.quoteName(part));
  const select = `select * from ${(named?.kind === 'source' && named.table.externalLocation) || name.join('.')}`;
  const { query } = parseQuery(select, dialect.syntax);
  const table = query?.kind === 'select' ? query.from : undefined;
  return table?.kind === 'table' || table?.kind === 'table-function' ? outsideOf(table, select) : UNKNOWN_FILES;
}
