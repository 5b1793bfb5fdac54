import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { IconButton } from '../icon.tsx';
import type { Rect, Size } from './pack.ts';

interface View {
  readonly x: number;
  readonly y: number;
  readonly scale: number;
}

interface ViewportProps extends Size {
  readonly label: string;
  /** Shown in the middle at first, if the whole would be too small to read. */
  readonly centre: Rect | undefined;
  /** Inside a page the wheel scrolls the page, and zooms only with Ctrl. */
  readonly inPage: boolean;
  readonly children: ComponentChildren;
}

export const PADDING = 20;
const [SMALLEST, READABLE, LARGEST] = [0.08, 0.62, 2.5];
const ZOOM_STEP = 1.3;
const PAN_STEP = 80;
/** A pointer that moved further than this was dragging, not clicking. */
const CLICK_SLACK = 5;

/** Lets its content be moved and zoomed by mouse, fingers and keyboard. */
export function Viewport({ width, height, label, centre, inPage, children }: ViewportProps): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState<Size>({ width: 0, height: 0 });
  const [moved, setMoved] = useState<View>();
  const pointers = useRef(new Map<number, PointerEvent>());
  const dragged = useRef(0);
  useLayoutEffect(() => {
    const element = frame.current;
    if (!element) return undefined;
    const measure = (): void => setSize({ width: element.clientWidth, height: element.clientHeight });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);

  const whole = fit({ width, height }, size);
  const first = centre && whole.scale < READABLE ? around(centre, { width, height }, size) : whole;
  const view = moved ?? first;
  const pan = (dx: number, dy: number): void => setMoved((now = first) => ({ ...now, x: now.x + dx, y: now.y + dy }));
  const zoom = (factor: number, at?: MouseEvent): void => {
    const corner = frame.current?.getBoundingClientRect();
    const [x, y] = at && corner ? [at.clientX - corner.x, at.clientY - corner.y] : [size.width / 2, size.height / 2];
    setMoved((now = first) => {
      const scale = clamp(now.scale * factor, Math.min(SMALLEST, whole.scale), LARGEST);
      return { scale, x: x - ((x - now.x) * scale) / now.scale, y: y - ((y - now.y) * scale) / now.scale };
    });
  };

  const keys: Readonly<Record<string, () => void>> = {
    '+': () => zoom(ZOOM_STEP),
    '=': () => zoom(ZOOM_STEP),
    '-': () => zoom(1 / ZOOM_STEP),
    '0': () => setMoved(whole),
    ArrowLeft: () => pan(PAN_STEP, 0),
    ArrowRight: () => pan(-PAN_STEP, 0),
    ArrowUp: () => pan(0, PAN_STEP),
    ArrowDown: () => pan(0, -PAN_STEP),
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const action = keys[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  };
  const onWheel = (event: WheelEvent): void => {
    if (inPage && !event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(Math.exp(-clamp(event.deltaY, -40, 40) / 180), event);
  };
  const onPointerMove = (event: PointerEvent): void => {
    const before = pointers.current.get(event.pointerId);
    if (!before || event.buttons === 0) return;
    const other = [...pointers.current.values()].find(({ pointerId }) => pointerId !== event.pointerId);
    pointers.current.set(event.pointerId, event);
    dragged.current += distance(before, event);
    // A captured pointer no longer clicks the link under it, which is just what a drag should do.
    if (dragged.current > CLICK_SLACK) frame.current?.setPointerCapture(event.pointerId);
    if (other) zoom(distance(event, other) / Math.max(1, distance(before, other)), other);
    else pan(event.clientX - before.clientX, event.clientY - before.clientY);
  };
  const onPointerDown = (event: PointerEvent): void => {
    if (event.isPrimary) pointers.current.clear();
    if (event.button === 0) pointers.current.set(event.pointerId, event);
    dragged.current = 0;
  };
  const onPointerUp = (event: PointerEvent): void => void pointers.current.delete(event.pointerId);
  const revealFocus = ({ target }: FocusEvent): void => {
    const outer = frame.current?.getBoundingClientRect();
    if (!outer || !(target instanceof HTMLAnchorElement) || !target.matches(':focus-visible')) return;
    const { left, right, top, bottom } = target.getBoundingClientRect();
    pan(
      clamp(0, outer.left + PADDING - left, outer.right - PADDING - right),
      clamp(0, outer.top + PADDING - top, outer.bottom - PADDING - bottom),
    );
  };

  const handlers = { onKeyDown, onWheel, onPointerDown, onPointerMove, onPointerUp, onPointerCancel: onPointerUp };
  const transform = `translate(${view.x}px, ${view.y}px) scale(${view.scale})`;
  return (
    <div class={inPage ? 'viewport in-page' : 'viewport'}>
      <div class="frame" ref={frame} role="group" aria-label={label} tabIndex={0} onFocusIn={revealFocus} {...handlers}>
        <div class="canvas" style={{ transform }}>
          {children}
        </div>
      </div>
      <div class="zoom">
        <IconButton icon="minus" label="Zoom out" onClick={() => zoom(1 / ZOOM_STEP)} />
        <IconButton icon="plus" label="Zoom in" onClick={() => zoom(ZOOM_STEP)} />
        <IconButton icon="fit" label="Show all" onClick={() => setMoved(whole)} />
      </div>
    </div>
  );
}

function fit(content: Size, frame: Size): View {
  const room = (side: keyof Size): number => Math.max(1, frame[side] - 2 * PADDING) / content[side];
  const scale = Math.min(1, room('width'), room('height'));
  return { scale, x: (frame.width - content.width * scale) / 2, y: (frame.height - content.height * scale) / 2 };
}

/** As near the middle as `target` gets without showing emptiness beyond the content's edge. */
function around(target: Rect, content: Size, frame: Size): View {
  const scale = 0.85;
  const offset = (start: number, side: keyof Size): number => {
    const spare = frame[side] - content[side] * scale;
    const centred = frame[side] / 2 - (start + target[side] / 2) * scale;
    return spare > 2 * PADDING ? spare / 2 : clamp(centred, spare - PADDING, PADDING);
  };
  return { scale, x: offset(target.x, 'width'), y: offset(target.y, 'height') };
}

function clamp(value: number, low: number, high: number): number {
  return Math.min(high, Math.max(low, value));
}

function distance(a: MouseEvent, b: MouseEvent): number {
  return Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
}
