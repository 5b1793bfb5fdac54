import { createContext, type RefObject } from 'preact';
import { useContext, useLayoutEffect, useState } from 'preact/hooks';
import { currentRoute, pageKey, type Route } from './route.ts';

/** One entry of the browser's history. */
export interface Visit {
  readonly route: Route;
  /** What the reader has chosen here, by name, for when Back or Forward brings them here again. */
  readonly kept: Map<string, unknown>;
  readonly isReturn: boolean;
}

export const VisitContext = createContext<Visit>({ route: { page: '' }, kept: new Map(), isReturn: false });

/** By the number that each entry has as its state. */
const keptByEntry = new Map<unknown, Visit['kept']>();

/** Follows the history. The browser restores only the document's own scroll, so that of `scroller` is restored here. */
export function useVisit(scroller: RefObject<HTMLElement | null>): Visit {
  const [visit, setVisit] = useState(() => arrive());
  useLayoutEffect(() => {
    const top = visit.kept.get('scroll');
    if (visit.isReturn && typeof top === 'number') scroller.current?.scrollTo({ top });
    const leave = (): void => {
      visit.kept.set('scroll', scroller.current?.scrollTop);
      setVisit(arrive(visit));
    };
    addEventListener('popstate', leave);
    return () => removeEventListener('popstate', leave);
  }, [visit]);
  return visit;
}

function arrive(before?: Visit): Visit {
  const route = currentRoute();
  const known = keptByEntry.get(history.state);
  if (known) return { route, kept: known, isReturn: true };
  const kept = new Map(before && pageKey(before.route) === pageKey(route) ? before.kept : []);
  history.replaceState(Math.random(), '');
  keptByEntry.set(history.state, kept);
  return { route, kept, isReturn: false };
}

/** Like `useState`, but the value belongs to the visit. */
export function useKept<T>(name: string, initial: T): [T, (value: T) => void] {
  const { kept } = useContext(VisitContext);
  const [, redraw] = useState({});
  const keep = (value: T): void => {
    kept.set(name, value);
    redraw({});
  };
  return [kept.has(name) ? (kept.get(name) as T) : initial, keep];
}
