export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Rect extends Size {
  readonly x: number;
  readonly y: number;
}

interface Packing<T> extends Size {
  readonly placed: readonly (readonly [item: T, at: Rect])[];
}

const GAP = 22;
const WIDTHS_TRIED = 24;

/** Arranges rectangles so that together they fill a window of this width ÷ height at the largest scale. */
export function pack<T extends Size>(items: readonly T[], aspect: number): Packing<T> {
  const largestFirst = items.toSorted((a, b) => b.width * b.height - a.width * a.height);
  const widest = Math.max(0, ...items.map(({ width }) => width));
  const area = items.reduce((sum, { width, height }) => sum + (width + GAP) * (height + GAP), 0);
  const step = Math.max(0, Math.sqrt(area * aspect) * 1.6 - widest) / WIDTHS_TRIED;
  const extent = ({ width, height }: Size): number => Math.max(width, height * aspect);
  return Array.from({ length: WIDTHS_TRIED + 1 }, (_, index) => packInto(largestFirst, widest + index * step)).reduce(
    (best, packing) => (extent(packing) < extent(best) ? packing : best),
  );
}

/** Each goes to the highest free place that lines up with the right side of another, or with the left edge. */
function packInto<T extends Size>(items: readonly T[], limit: number): Packing<T> {
  const placed: [T, Rect][] = [];
  const edges = new Set([0]);
  for (const item of items) {
    const { width, height } = item;
    const topAt = (x: number): number =>
      placed.reduce(
        (top, [, at]) =>
          at.x < x + width + GAP && x < at.x + at.width + GAP ? Math.max(top, at.y + at.height + GAP) : top,
        0,
      );
    const at = [...edges]
      .filter((x) => x + width <= limit)
      .map((x) => ({ x, y: topAt(x), width, height }))
      .reduce((best, place) => (place.y < best.y ? place : best));
    placed.push([item, at]);
    edges.add(at.x + width + GAP);
  }
  return {
    placed,
    width: Math.max(0, ...placed.map(([, at]) => at.x + at.width)),
    height: Math.max(0, ...placed.map(([, at]) => at.y + at.height)),
  };
}
