import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel, type Point } from '@dagrejs/dagre';
import { islands, type Links } from './neighbourhood.ts';
import { pack, type Rect, type Size } from './pack.ts';
import { rankByLayer, stackAlike, type Ranks } from './ranks.ts';

export interface Item extends Size {
  /** The place of its layer among the layers. */
  readonly layer: number;
}

/** A part of the graph that no edge leaves. What is in it is placed from its own corner. */
export interface Island extends Size {
  readonly boxes: ReadonlyMap<string, Rect>;
  readonly edges: readonly { readonly from: string; readonly to: string; readonly path: string }[];
  /** Side by side, behind the columns of one layer, or of several (`undefined`). */
  readonly bands: readonly { readonly layer: number | undefined; readonly x: number; readonly width: number }[];
}

export interface Drawing extends Size {
  readonly placed: readonly (readonly [Island, Rect])[];
}

const COLUMN_GAP = 44;
const HEADING = 26;
const MARGIN = 10;
/** dagre makes a hidden node wherever an edge crosses a column, and its time grows steeply with them. */
const MOST_CROSSINGS = 500;

export function drawGraph(items: ReadonlyMap<string, Item>, links: Links, aspect: number): Drawing {
  const itemOf = (id: string): Item => items.get(id) ?? { width: 0, height: 0, layer: 0 };
  const layerOf = (id: string): number => itemOf(id).layer;
  const ranked = islands(items.keys(), links).map((ids) => rankByLayer(ids, links, layerOf));
  return pack(
    stackAlike(ranked, layerOf).map((ranks) => drawIsland(ranks, links, itemOf)),
    aspect,
  );
}

interface Column {
  readonly ids: readonly string[];
  readonly x: number;
  readonly width: number;
}

/** The columns are chosen here, and dagre orders and spaces what is in them and finds the edges a way through. */
function drawIsland(ranked: Ranks, links: Links, itemOf: (id: string) => Item): Island {
  const ids = ranked.flat();
  let right = 0;
  const columns = ranked.map((members): Column => {
    const column = {
      ids: members,
      x: right + COLUMN_GAP / 2,
      width: Math.max(...members.map((id) => itemOf(id).width)),
    };
    right += column.width + COLUMN_GAP;
    return column;
  });
  const ranks = new Map(columns.flatMap((column, index) => column.ids.map((id) => [id, index])));
  const edges = ids.flatMap((to) =>
    links.parents(to).map((from) => ({ from, to, first: ranks.get(from) ?? 0, last: ranks.get(to) ?? 0 })),
  );

  // dagre keeps every other rank for the labels of edges, and adds a root of its own before the first.
  const ranker = (inner: Graph<GraphLabel, NodeLabel, EdgeLabel>): void => {
    for (const id of inner.nodes()) inner.node(id).rank = 2 * (ranks.get(id) ?? -1);
  };
  const graph = new Graph();
  graph.setGraph({ rankdir: 'LR', ranker, nodesep: 7, edgesep: 3, ranksep: COLUMN_GAP });
  for (const id of ids) graph.setNode(id, { width: itemOf(id).width, height: itemOf(id).height });
  for (const { from, to } of affordable(edges)) graph.setEdge(from, to, {});
  layout(graph);

  const top = HEADING + MARGIN / 2;
  const boxes = new Map<string, Rect>();
  for (const { ids: members, x, width } of columns) {
    for (const id of members) {
      const { y = 0, height } = graph.node(id) as NodeLabel;
      boxes.set(id, { x, y: top + y - height / 2, width, height });
    }
  }
  const paths = edges.map(({ from, to, first, last }) => {
    // dagre's points are the two ends, and one in every gap and every column between them.
    const points = graph.hasEdge(from, to) ? ((graph.edge(from, to) as EdgeLabel).points ?? []) : [];
    const lanes = columns.slice(first + 1, last).flatMap(({ x, width }, index) => {
      const point = points[index * 2 + 2];
      return point ? [{ x, y: top + point.y, width, height: 0 }] : [];
    });
    return {
      from,
      to,
      path: pathThrough([boxes.get(from), ...lanes, boxes.get(to)].filter((stop) => stop !== undefined)),
    };
  });
  const height = top + ((graph.graph() as GraphLabel).height ?? 0) + MARGIN;
  return { boxes, edges: paths, bands: bandsOf(columns, itemOf), width: right, height };
}

/** The shortest edges, up to the budget. The rest are drawn direct. */
function affordable<E extends { first: number; last: number }>(edges: readonly E[]): E[] {
  const span = ({ first, last }: E): number => last - first;
  let spent = 0;
  return edges.toSorted((a, b) => span(a) - span(b)).filter((edge) => (spent += span(edge)) <= MOST_CROSSINGS);
}

/** Out of the first box, straight across those in the middle, into the last, with a curve over each gap. */
function pathThrough(stops: readonly Rect[]): string {
  let from: Point | undefined;
  return stops
    .map(({ x, y: top, width, height }, index) => {
      const y = top + height / 2;
      const previous = from;
      from = { x: x + width, y };
      if (!previous) return `M${from.x} ${y}`;
      const middle = (previous.x + x) / 2;
      const curve = `C${middle} ${previous.y} ${middle} ${y} ${x} ${y}`;
      return index < stops.length - 1 ? `${curve}H${from.x}` : curve;
    })
    .join('');
}

function bandsOf(columns: readonly Column[], itemOf: (id: string) => Item): Island['bands'] {
  const bands: { layer: number | undefined; x: number; width: number }[] = [];
  for (const { ids, x, width } of columns) {
    const [only, other] = new Set(ids.map((id) => itemOf(id).layer));
    const layer = other === undefined ? only : undefined;
    const previous = bands.at(-1);
    if (previous && previous.layer === layer) previous.width += width + COLUMN_GAP;
    else bands.push({ layer, x: x - COLUMN_GAP / 2, width: width + COLUMN_GAP });
  }
  return bands;
}
