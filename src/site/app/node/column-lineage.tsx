import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { ColumnRef, SiteColumn, SiteData, SiteNode } from '../../data.ts';
import { useCatalog } from '../catalog.ts';
import { Diagram, type Subject } from '../graph/diagram.tsx';
import { neighbourhood, type Links } from '../graph/neighbourhood.ts';

const MOST_COLUMNS = 60;

export function ColumnLineage({ node, column }: { node: SiteNode; column: SiteColumn }): VNode {
  const graph = columnGraph(useCatalog().data);
  const centre = keyOf({ node: node.id, column: column.name });
  const subjects = useMemo(() => {
    const near = neighbourhood(centre, graph, Infinity, MOST_COLUMNS);
    return new Map([...near].map((key) => [key, graph.subjects.get(key) ?? { node, column }]));
  }, [graph, centre]);
  if (subjects.size === 1) return <p class="empty">No other column is known to feed this one or to come from it.</p>;
  const isIndirect = (from: string, to: string): boolean =>
    subjects.get(to)?.column?.from.every((ref) => ref.indirect === true || keyOf(ref) !== from) ?? false;
  return (
    <Diagram label="Column lineage" subjects={subjects} links={graph} isDashed={isIndirect} centre={centre} inPage />
  );
}

interface ColumnGraph extends Links {
  readonly subjects: ReadonlyMap<string, Subject>;
}

/** Built when the first column is opened, since a large project has tens of thousands. */
const graphs = new WeakMap<SiteData, ColumnGraph>();

function columnGraph(data: SiteData): ColumnGraph {
  const known = graphs.get(data);
  if (known) return known;
  const subjects = new Map<string, Subject>();
  const parents = new Map<string, string[]>();
  const children = new Map<string, string[]>();
  for (const node of data.nodes) {
    for (const column of node.columns) {
      const key = keyOf({ node: node.id, column: column.name });
      // Only what came before counts, so a model that reads its own table makes no cycle.
      const from = [...new Set(column.from.map(keyOf))].filter((parent) => subjects.has(parent));
      subjects.set(key, { node, column });
      parents.set(key, from);
      children.set(key, []);
      for (const parent of from) children.get(parent)?.push(key);
    }
  }
  const graph: ColumnGraph = {
    subjects,
    parents: (key) => parents.get(key) ?? [],
    children: (key) => children.get(key) ?? [],
  };
  graphs.set(data, graph);
  return graph;
}

function keyOf({ node, column }: ColumnRef): string {
  return `${node}\n${column.toLowerCase()}`;
}
