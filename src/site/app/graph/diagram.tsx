import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { SiteColumn, SiteNode } from '../../data.ts';
import { StateMark } from '../badges.tsx';
import { useCatalog } from '../catalog.ts';
import { Icon } from '../icon.tsx';
import { nodeHref } from '../route.ts';
import { drawGraph, type Island, type Item } from './layout.ts';
import { neighbourhood, within, type Links } from './neighbourhood.ts';
import type { Rect } from './pack.ts';
import { PADDING, Viewport } from './viewport.tsx';

/** A box stands for a node, or for one of its columns. */
export interface Subject {
  readonly node: SiteNode;
  readonly column?: SiteColumn | undefined;
}

interface DiagramProps {
  readonly label: string;
  /** Keep this the same object between renders, or the graph is laid out again. */
  readonly subjects: ReadonlyMap<string, Subject>;
  /** Those that lead out of the diagram are counted on their box. */
  readonly links: Links;
  readonly isDashed?: (from: string, to: string) => boolean;
  readonly centre?: string | undefined;
  readonly inPage?: boolean;
}

const TALLEST_IN_PAGE = 440;

export function Diagram({ label, subjects, links, isDashed, centre, inPage = false }: DiagramProps): VNode {
  const { layers } = useCatalog();
  const shown = useMemo(() => within(new Set(subjects.keys()), links), [subjects]);
  const drawing = useMemo(() => {
    const order = new Map(layers.map(({ name }, index) => [name, index]));
    const itemOf = (subject: Subject): Item => ({ ...sizeOf(subject), layer: order.get(subject.node.layer) ?? 0 });
    const items = new Map([...subjects].map(([id, subject]) => [id, itemOf(subject)]));
    return drawGraph(items, shown, Math.max(0.6, (innerWidth - 260) / Math.max(1, innerHeight - 110)));
  }, [shown]);
  const [pointed, setPointed] = useState<string>();
  const lit = pointed !== undefined && subjects.has(pointed) ? neighbourhood(pointed, shown) : undefined;
  const emphasis = (...ids: string[]): string => (!lit ? '' : ids.every((id) => lit.has(id)) ? 'lit' : 'dim');

  const drawBox = ([id, at]: [string, Rect]): VNode | undefined => {
    const subject = subjects.get(id);
    const beyond = (side: keyof Links): number => links[side](id).length - shown[side](id).length;
    const point = (isOn: boolean): void => setPointed(isOn ? id : undefined);
    const classes = `${emphasis(id)} ${id === centre ? 'centre' : ''}`;
    return (
      subject && <Box key={id} {...{ subject, at, classes, point }} beyond={[beyond('parents'), beyond('children')]} />
    );
  };
  const height = Math.min(TALLEST_IN_PAGE, Math.max(150, drawing.height + 3 * PADDING));
  return (
    <div class="diagram" style={inPage ? { height: `${height}px` } : undefined}>
      <Viewport
        {...{ label, inPage }}
        name={`${label} ${centre} ${subjects.size}`}
        width={drawing.width}
        height={drawing.height}
        centre={drawing.placed[0]?.[0].boxes.get(centre ?? '')}
      >
        {drawing.placed.map(([island, at], index) => (
          <div key={index} class="island" style={placement(at)}>
            <Bands island={island} />
            <svg width={at.width} height={at.height} aria-hidden="true">
              {island.edges.map(({ from, to, path }, edge) => (
                <path
                  key={edge}
                  class={emphasis(from, to)}
                  d={path}
                  stroke-dasharray={isDashed?.(from, to) ? 4 : undefined}
                />
              ))}
            </svg>
            {[...island.boxes].sort(([, a], [, b]) => a.x - b.x || a.y - b.y).map(drawBox)}
          </div>
        ))}
      </Viewport>
    </div>
  );
}

function Bands({ island }: { island: Island }): VNode {
  const { layers } = useCatalog();
  return (
    <div class="bands" aria-hidden="true">
      {island.bands.map(({ layer, x, width }) => (
        <div key={x} class="clipped" style={{ width: `${width}px`, '--tone': layers[layer ?? -1]?.color }}>
          {layers[layer ?? -1]?.name}
        </div>
      ))}
    </div>
  );
}

interface BoxProps {
  readonly subject: Subject;
  readonly at: Rect;
  readonly classes: string;
  /** How many of its parents and children aren't drawn. */
  readonly beyond: readonly [number, number];
  readonly point: (isOn: boolean) => void;
}

function Box({ subject: { node, column }, at, classes, beyond: [before, after], point }: BoxProps): VNode {
  const { colorOf } = useCatalog();
  const name = nameOf({ node, column });
  return (
    <a
      class={`box ${classes}`}
      href={nodeHref(node.id, node.hidden ? undefined : column?.name)}
      title={column ? `${node.label}.${name}` : `${node.label} (${node.form})`}
      draggable={false}
      style={{ ...placement(at), '--tone': colorOf(node) }}
      onPointerEnter={() => point(true)}
      onPointerLeave={() => point(false)}
      onFocus={() => point(true)}
      onBlur={() => point(false)}
    >
      <span class="text">
        {column && <small class="clipped">{node.label}</small>}
        <span class="clipped">{name}</span>
      </span>
      {column?.privacy && (
        <span class={`privacy is-${column.privacy}`} role="img" aria-label={column.privacy} title={column.privacy}>
          <Icon name={column.privacy} />
        </span>
      )}
      {!column && <StateMark state={node.state} />}
      {before > 0 && <span class="beyond before" title={`Reads ${before} more`}>{`+${before}`}</span>}
      {after > 0 && <span class="beyond after" title={`Read by ${after} more`}>{`+${after}`}</span>}
    </a>
  );
}

function nameOf({ node, column }: Subject): string {
  return !column ? node.label : node.hidden ? '(not shown)' : column.name;
}

function placement({ x, y, width, height }: Rect): Record<string, string> {
  return { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` };
}

const ruler = document.createElement('canvas').getContext('2d');

/** Text is measured in its font, since a Chinese character is about twice as wide as a Latin one. */
function textWidth(text: string, font: string): number {
  if (!ruler) return text.length * 8;
  ruler.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
  return ruler.measureText(text).width;
}

function sizeOf({ node, column }: Subject): { width: number; height: number } {
  const hasMark = column ? column.privacy !== undefined : node.state === 'failed' || node.state === 'stale';
  const text = Math.max(textWidth(nameOf({ node, column }), '500 13px'), column ? textWidth(node.label, '11px') : 0);
  return { width: Math.min(320, Math.max(80, Math.ceil(text) + (hasMark ? 48 : 28))), height: column ? 42 : 26 };
}
