import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { SiteData, SiteNode } from '../data.ts';

export interface Layer {
  readonly name: string;
  readonly color: string;
  /** Those that are listed, by name. */
  readonly nodes: readonly SiteNode[];
}

/** The data, arranged for looking things up. */
export interface Catalog {
  readonly data: SiteData;
  readonly nodes: ReadonlyMap<string, SiteNode>;
  /** From the sources to the reports. */
  readonly layers: readonly Layer[];
  readonly parents: (id: string) => readonly string[];
  readonly children: (id: string) => readonly string[];
  readonly colorOf: (node: SiteNode) => string;
}

export const CatalogContext = createContext<Catalog | undefined>(undefined);

export function useCatalog(): Catalog {
  const catalog = useContext(CatalogContext);
  if (!catalog) throw new Error('There is no catalog above this component');
  return catalog;
}

export function buildCatalog(data: SiteData): Catalog {
  const nodes = new Map(data.nodes.map((node) => [node.id, node]));
  const children = new Map(data.nodes.map((node): [string, string[]] => [node.id, []]));
  for (const { id, parents } of data.nodes) for (const parent of parents) children.get(parent)?.push(id);
  const layers = arrangeLayers(data.nodes);
  const colors = new Map(layers.map(({ name, color }) => [name, color]));
  return {
    data,
    nodes,
    layers,
    parents: (id) => nodes.get(id)?.parents ?? [],
    children: (id) => children.get(id) ?? [],
    colorOf: ({ color, layer }) => (color && CSS.supports('color', color) ? color : (colors.get(layer) ?? 'gray')),
  };
}

/** Neighbours differ clearly. */
const HUES = [235, 165, 305, 55, 195, 350, 130, 280, 20, 95];

/** Layers are ordered by how far their nodes are from the inputs, on average. */
function arrangeLayers(nodes: readonly SiteNode[]): Layer[] {
  const depths = new Map<string, number>();
  const groups = new Map<string, { members: SiteNode[]; totalDepth: number }>();
  for (const node of nodes) {
    const own = node.kind === 'source' ? 0 : node.kind === 'seed' ? 0.5 : 1;
    const depth = node.parents.reduce((deepest, id) => Math.max(deepest, (depths.get(id) ?? 0) + 1), own);
    depths.set(node.id, depth);
    const group = groups.get(node.layer) ?? { members: [], totalDepth: 0 };
    group.members.push(node);
    group.totalDepth += depth;
    groups.set(node.layer, group);
  }
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  return [...groups]
    .map(([name, { members, totalDepth }]) => ({ name, members, depth: totalDepth / members.length }))
    .sort((a, b) => a.depth - b.depth || compare(a.name, b.name))
    .map(({ name, members }, index) => ({
      name,
      color: `oklch(0.64 0.14 ${HUES[index % HUES.length]})`,
      nodes: members.filter((node) => !node.hidden).sort((a, b) => compare(a.label, b.label)),
    }));
}
