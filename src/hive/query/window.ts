import type { Expression, FrameBound, OrderItem, Window } from '../../sql/index.ts';
import { refuse } from '../refusal.ts';
import { isTime } from '../types/type.ts';
import { sortKey } from '../values/compare.ts';
import type { Value } from '../values/value.ts';

/** Hive sorts NULL as the smallest value. */
export function directionOf({ direction = 'asc', nulls }: Pick<OrderItem, 'direction' | 'nulls'>): string {
  return `${direction} nulls ${nulls ?? (direction === 'asc' ? 'first' : 'last')}`;
}

/** A window with what it takes from the named windows that it builds on. */
function completed(window: Window, named: readonly Window[]): Window {
  if (!window.base) return window;
  const wanted = window.base.text.toLowerCase();
  const found =
    named.find(({ name }) => name?.text.toLowerCase() === wanted) ??
    refuse(`There is no window ${wanted}.`, undefined, window);
  const base = completed(
    found,
    named.filter((other) => other !== found),
  );
  return {
    ...window,
    partitionBy: window.partitionBy.length > 0 ? window.partitionBy : base.partitionBy,
    orderBy: window.orderBy.length > 0 ? window.orderBy : base.orderBy,
    frame: window.frame ?? base.frame,
  };
}

export function overClause(window: Window, named: readonly Window[], translate: (node: Expression) => Value): string {
  const { partitionBy, orderBy, frame } = completed(window, named);
  const keys = orderBy.map((item) => translate(item.expression));
  const clauses: string[] = [];
  if (partitionBy.length > 0) clauses.push(`partition by ${partitionBy.map((key) => translate(key).sql).join(', ')}`);
  if (keys.length > 0)
    clauses.push(
      `order by ${orderBy.map((item, at) => `${sortKey(keys[at] as Value)} ${directionOf(item)}`).join(', ')}`,
    );
  if (frame) {
    if (frame.unit === 'groups' || frame.exclude) refuse('This frame is not HiveQL.', undefined, frame);
    const bound = ({ side, distance }: Pick<FrameBound, 'side' | 'distance'>): string => {
      if (side === 'current') return 'current row';
      if (!distance) return `unbounded ${side}`;
      const { sql, type } = translate(distance);
      const key = keys[0]?.type;
      // A range over dates is counted in days, and over timestamps in seconds.
      const isCounted = frame.unit === 'range' && key && isTime(key) && type.kind === 'int';
      return `${isCounted ? `to_${key.kind === 'date' ? 'days' : 'seconds'}(${sql})` : sql} ${side}`;
    };
    clauses.push(
      `${frame.unit} between ${bound(frame.from)} and ${bound(frame.to ?? { side: 'current', distance: undefined })}`,
    );
  }
  return `over (${clauses.join(' ')})`;
}
