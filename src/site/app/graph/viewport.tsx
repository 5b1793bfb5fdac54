import { select, type Selection } from 'd3-selection';
import { type D3ZoomEvent, zoom, zoomTransform, ZoomTransform } from 'd3-zoom';
import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { IconButton } from '../icon.tsx';
import { useKept } from '../visit.ts';
import type { Rect, Size } from './pack.ts';

interface ViewportProps extends Size {
  readonly label: string;
  /** Under which the reader's view of it is kept. */
  readonly name: string;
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
export function Viewport({ width, height, label, name, centre, inPage, children }: ViewportProps): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState<Size>({ width: 0, height: 0 });
  const [moved, setMoved] = useKept<ZoomTransform | undefined>(`view of ${name}`, undefined);
  const whole = fit({ width, height }, size);
  const view = moved ?? (centre && whole.k < READABLE ? around(centre, { width, height }, size) : whole);
  const [gestures] = useState(() =>
    zoom<HTMLDivElement, unknown>()
      .clickDistance(CLICK_SLACK)
      .wheelDelta(({ deltaY }: WheelEvent) => -clamp(deltaY, -40, 40) / 125)
      .filter(({ type, button, ctrlKey, metaKey }: MouseEvent) =>
        type === 'wheel' ? !inPage || ctrlKey || metaKey : type !== 'dblclick' && !button,
      ),
  );
  const target = (): Selection<HTMLDivElement, unknown, null, undefined> => select(frame.current as HTMLDivElement);

  useLayoutEffect(() => {
    const element = target().call(gestures).node() as HTMLDivElement;
    const measure = (): void => setSize({ width: element.clientWidth, height: element.clientHeight });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    // Gestures start from what is shown, and being told that is no move of the reader's.
    gestures.on('zoom', null).scaleExtent([Math.min(SMALLEST, whole.k), LARGEST]);
    if (zoomTransform(frame.current as HTMLDivElement) !== view) gestures.transform(target(), view);
    gestures.on('zoom', ({ transform }: D3ZoomEvent<HTMLDivElement, unknown>) => setMoved(transform));
  });

  const zoomBy = (factor: number): void => gestures.scaleBy(target(), factor);
  const pan = (dx: number, dy: number): void => gestures.translateBy(target(), dx / view.k, dy / view.k);
  const keys: Readonly<Record<string, () => void>> = {
    '+': () => zoomBy(ZOOM_STEP),
    '=': () => zoomBy(ZOOM_STEP),
    '-': () => zoomBy(1 / ZOOM_STEP),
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
  const revealFocus = ({ target: focused }: FocusEvent): void => {
    const outer = frame.current?.getBoundingClientRect();
    if (!outer || !(focused instanceof HTMLAnchorElement) || !focused.matches(':focus-visible')) return;
    const { left, right, top, bottom } = focused.getBoundingClientRect();
    pan(
      clamp(0, outer.left + PADDING - left, outer.right - PADDING - right),
      clamp(0, outer.top + PADDING - top, outer.bottom - PADDING - bottom),
    );
  };

  const swipes = useVerticalSwipes();
  return (
    <div class={inPage ? 'viewport in-page' : 'viewport'} {...(inPage && swipes)}>
      <div
        class="frame"
        ref={frame}
        role="group"
        aria-label={label}
        tabIndex={0}
        onFocusIn={revealFocus}
        onKeyDown={onKeyDown}
      >
        <div class="canvas" style={{ transform: `translate(${view.x}px, ${view.y}px) scale(${view.k})` }}>
          {children}
        </div>
      </div>
      <div class="zoom">
        <IconButton icon="minus" label="Zoom out" onClick={() => zoomBy(1 / ZOOM_STEP)} />
        <IconButton icon="plus" label="Zoom in" onClick={() => zoomBy(ZOOM_STEP)} />
        <IconButton icon="fit" label="Show all" onClick={() => setMoved(whole)} />
      </div>
    </div>
  );
}

/** d3-zoom takes every touch that it sees, so a finger that sets off up or down is kept from it, to scroll the page. */
function useVerticalSwipes(): Record<'onTouchStartCapture' | 'onTouchMoveCapture', (event: TouchEvent) => void> {
  const swipe = useRef<{ start: Touch | undefined; isVertical?: boolean }>({ start: undefined });
  return {
    onTouchStartCapture: ({ touches }) => (swipe.current = { start: touches.length === 1 ? touches[0] : undefined }),
    onTouchMoveCapture(event) {
      const [{ start }, now] = [swipe.current, event.touches[0]];
      if (!start || !now) return;
      swipe.current.isVertical ??= Math.abs(now.clientY - start.clientY) > Math.abs(now.clientX - start.clientX);
      if (swipe.current.isVertical) event.stopPropagation();
    },
  };
}

function fit(content: Size, frame: Size): ZoomTransform {
  const room = (side: keyof Size): number => Math.max(1, frame[side] - 2 * PADDING) / content[side];
  const scale = Math.min(1, room('width'), room('height'));
  return new ZoomTransform(
    scale,
    (frame.width - content.width * scale) / 2,
    (frame.height - content.height * scale) / 2,
  );
}

/** As near the middle as `target` gets without showing emptiness beyond the content's edge. */
function around(target: Rect, content: Size, frame: Size): ZoomTransform {
  const scale = 0.85;
  const offset = (start: number, side: keyof Size): number => {
    const spare = frame[side] - content[side] * scale;
    const centred = frame[side] / 2 - (start + target[side] / 2) * scale;
    return spare > 2 * PADDING ? spare / 2 : clamp(centred, spare - PADDING, PADDING);
  };
  return new ZoomTransform(scale, offset(target.x, 'width'), offset(target.y, 'height'));
}

function clamp(value: number, low: number, high: number): number {
  return Math.min(high, Math.max(low, value));
}
