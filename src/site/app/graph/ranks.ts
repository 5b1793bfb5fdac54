import type { Links } from './neighbourhood.ts';

/** The nodes of each column of a drawing. */
export type Ranks = string[][];

/**
 * Deals nodes into the columns of a drawing, each to the right of its parents. A column holds one layer, unless the
 * folders aren't layers at all, which shows in their needing far more columns than the graph is deep.
 */
export function rankByLayer(ids: readonly string[], links: Links, layerIndex: (id: string) => number): Ranks {
  const byLayer = rank(ids, links, layerIndex);
  const byDepth = rank(ids, links, () => 0);
  return byLayer.length <= byDepth.length * 2 + 1 ? byLayer : byDepth;
}

function rank(ids: readonly string[], links: Links, layerIndex: (id: string) => number): Ranks {
  const left = new Set(ids);
  const columns: Ranks = [];
  while (left.size > 0) {
    const ready = [...left].filter((id) => !links.parents(id).some((parent) => left.has(parent)));
    const earliest = Math.min(...ready.map(layerIndex));
    const column = ready.filter((id) => layerIndex(id) === earliest);
    for (const id of column) left.delete(id);
    columns.push(column);
  }
  return columns;
}

const TALLEST_STACK = 12;

/** Puts small drawings that run through the same layers one above the other, under one set of headings. */
export function stackAlike(drawings: readonly Ranks[], layerIndex: (id: string) => number): Ranks[] {
  const stacks = new Map<string, Ranks[]>();
  for (const ranks of drawings) {
    const layers = ranks.map((ids) => [...new Set(ids.map(layerIndex))].join('+')).join();
    const alike = stacks.get(layers) ?? [];
    const joined = alike.at(-1)?.map((ids, index) => [...ids, ...(ranks[index] ?? [])]);
    const fits = joined?.every((ids) => ids.length <= TALLEST_STACK);
    stacks.set(layers, joined && fits ? alike.with(-1, joined) : [...alike, ranks]);
  }
  return [...stacks.values()].flat();
}
