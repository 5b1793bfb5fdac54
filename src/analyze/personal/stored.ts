// A change of code applies from the latest day on, so a table can hold personal data that its select no longer gives. The
// ledger therefore says for each day which personal columns were stored, and the guard counts those in.
import { hash } from 'node:crypto';
import { type DaySet, only, without } from '../../calendar/day-set.ts';
import { isBuildable, type Node, type NodeId, type RelationNode } from '../../compile/node.ts';
import { findColumn, type Column } from '../../engine/relation.ts';
import type { Graph } from '../../graph/graph.ts';
import { marksOf } from '../../graph/marks.ts';
import type { Change } from '../../ledger/change.ts';
import { type PersonalRecord, type StoredPersonal, WHOLE } from '../../ledger/facts.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { bareName } from '../../sql/quote.ts';
import type { AnalysisOptions, Leftovers } from '../context.ts';
import type { NodeAnalysis, ProjectAnalysis } from '../node-analysis.ts';
import { sameName } from '../trace/table.ts';
import { asStored, followPersonalData, type PersonalData } from './flow.ts';
import { surveyTable } from './survey.ts';

/** What the ledger says that the node's table holds, on the days that won't be replaced. */
export function recordedIn(node: Node, ledger: Ledger | undefined, replaced: DaySet = []): StoredPersonal[] {
  const stretches = ledger && isBuildable(node) ? ledger.of(node).personal.stretches : [];
  return stretches.flatMap(({ value, ...span }) => (without([span], replaced).length > 0 ? value.columns : []));
}

/** For the rows that the node's code would store now. */
export function recordFor(node: Node, data: PersonalData, graph: Graph): PersonalRecord {
  const given = (data.get(node.id) ?? []).filter(({ masked, isLeftOver }) => !masked && !isLeftOver);
  return { marks: marksAbove(node, graph), columns: asStored(given) };
}

const markHashes = new WeakMap<Graph, Map<NodeId, string>>();

function marksAbove({ id }: Node, graph: Graph): string {
  let hashes = markHashes.get(graph);
  if (!hashes) {
    const above = new Map<NodeId, ReadonlySet<string>>();
    for (const node of graph.order) {
      const own = marksOf(node).map(({ column }) => `${node.id}.${column.name}`);
      above.set(node.id, new Set([...own, ...node.parents.flatMap((parent) => [...(above.get(parent) ?? [])])]));
    }
    hashes = new Map([...above].map(([node, marks]) => [node, hash('sha1', [...marks].sort().join()).slice(0, 8)]));
    markHashes.set(graph, hashes);
  }
  return hashes.get(id) ?? '';
}

export interface StoredFindings {
  readonly leftovers: Map<NodeId, Leftovers>;
  /** What looking at the rows has told. Once the ledger has these, the rows aren't looked at again. */
  readonly changes: Change[];
}

/** The personal data in the analysed nodes' tables that their code no longer accounts for. */
export async function findLeftovers(
  analyses: ProjectAnalysis,
  graph: Graph,
  { ledger, replacing, describeTable, surveySession }: AnalysisOptions,
): Promise<StoredFindings> {
  const findings: StoredFindings = { leftovers: new Map(), changes: [] };
  if (!ledger || !describeTable) return findings;
  const data = followPersonalData(analyses);
  for (const analysis of analyses.values()) {
    const { node } = analysis;
    if (!isBuildable(node)) continue;
    const replaced = replacing?.get(node.id) ?? [];
    const { built, personal } = ledger.of(node);
    const marks = marksAbove(node, graph);
    const known = personal.daysWhere((record) => record.marks === marks);
    // A project that keeps no ledger has its tables surveyed in every run.
    const unknown = without(built.isEmpty ? only(WHOLE) : built.days, known);
    const session = analysis.exposed && without(unknown, replaced).length > 0 ? surveySession : undefined;
    const held = recordedIn(node, ledger, replaced);
    const columns = session || held.length > 0 ? await describeTable(node.relation) : undefined;
    if (!columns) continue;

    if (session) {
      const reads = graph.parents(node.id).flatMap(({ id }) => analyses.get(id) ?? []);
      const found = await surveyTable({ ...analysis, node }, columns, { data, reads }, session);
      held.push(...found);
      // What a broken model selects isn't known, so its table is surveyed again once it is mended.
      if (analysis.errors.length === 0 && !built.isEmpty)
        findings.changes.push(...recording(node, ledger, unknown, { marks, columns: found }));
    }
    const given = asStored((data.get(node.id) ?? []).filter(({ masked }) => !masked));
    const left = asStored(
      held.filter((each) => !isLifted(each, analyses)).flatMap((each) => placed(each, analysis, columns)),
    ).filter(({ path }) => !given.some((other) => other.path.join('.') === path.join('.')));
    if (left.length > 0) findings.leftovers.set(node.id, { columns, personal: left });
  }
  return findings;
}

/** Adds to what the ledger has for those days under other marks. */
function recording(node: RelationNode, ledger: Ledger, days: DaySet, record: PersonalRecord): Change[] {
  const table = ledger.keyOf(node);
  const earlier = ledger.of(node).personal.stretches.filter(({ value }) => value.marks !== record.marks);
  return [
    { table, fact: 'personal', days, value: record },
    ...earlier.map(({ value, ...span }): Change => {
      const columns = asStored([...value.columns, ...record.columns]);
      return { table, fact: 'personal', days: [span], value: { ...record, columns } };
    }),
  ];
}

/** Whoever takes the mark off a column that is still there says that it never was personal. */
function isLifted({ mark }: StoredPersonal, analyses: ProjectAnalysis): boolean {
  const origin = analyses.get(mark.node);
  if (!origin || marksOf(origin.node).some(({ column }) => sameName(bareName(column.name), mark.column))) return false;
  return [mark.column, mark.column.replace(/\..*/, '')].some((name) => findColumn(origin.columns, name));
}

/** What lay among columns whose names weren't known may be in any that the select no longer has. */
function placed(held: StoredPersonal, { columns }: NodeAnalysis, stored: readonly Column[]): StoredPersonal[] {
  const [name] = held.path;
  if (name !== undefined) return findColumn(stored, name) ? [held] : [];
  const dropped = stored.filter((column) => !findColumn(columns, column.name));
  return dropped.map((column) => ({ ...held, path: [column.name.toLowerCase()] }));
}
