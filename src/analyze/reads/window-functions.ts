import { ALL_DAYS } from '../../calendar/day-set.ts';
import type { Call, Select, Window } from '../../sql/index.ts';
import type { Condition, Filter } from './bounds.ts';
import { comparison } from './conditions.ts';
import { lowerCase, type Surrounding, termOf } from './expressions.ts';
import { DAY_FUNCTIONS } from './functions.ts';
import { applied, type Axis, dayOf, type OfColumns, type Term, UNKNOWN } from './term.ts';

export type WindowCall = Call & { readonly over: Window };

export interface MentionCounter {
  /** The number of a new mention. */
  next(): number;
  readonly filters: Filter[];
}

/**
 * Gives what a term is above a select's window functions. A row there depends on the other rows of its window, so
 * each axis gets a second one for the rows that come out, and the first is bounded by what their windows reach.
 */
export function aboveWindows(
  select: Select,
  calls: readonly WindowCall[],
  place: Surrounding,
  mentions: MentionCounter,
): (term: Term) => Term {
  const owner = mentions.next();
  const outputs = new Map<Axis, Axis>();
  const outputOf = (axis: Axis): Axis => {
    const known = outputs.get(axis);
    if (known) return known;
    const output = { owner, days: ALL_DAYS };
    outputs.set(axis, output);
    const parts = calls.map(({ over }) => reachOf(completed(over, select), axis, output, place));
    mentions.filters.push(
      { condition: { kind: 'or', parts }, first: axis.owner, end: axis.owner + 1 },
      { condition: comparison([dayOf(output)], '=', [dayOf(axis)]), first: owner, end: owner + 1 },
    );
    return output;
  };
  return (term) =>
    term.flatMap((side) => {
      if (side.kind === 'of day') return { ...side, axis: outputOf(side.axis) };
      const staysAPick = (call: WindowCall, of: OfColumns): boolean =>
        partitionsBy(completed(call.over, select), of.sql, place) || dropsRepeats(call, select, of, place);
      const isKept = side.kind === 'of columns' && calls.every((call) => staysAPick(call, side));
      return side.kind === 'constant' || isKept ? side : UNKNOWN;
    });
}

function completed(window: Window, select: Select): Window {
  const name = window.base && lowerCase(window.base);
  const base = select.windows.find((named) => named !== window && named.name && lowerCase(named.name) === name);
  if (!base) return window;
  const orderBy = window.orderBy.length > 0 ? window.orderBy : base.orderBy;
  return { ...base, orderBy, frame: window.frame ?? base.frame };
}

function partitionsBy({ partitionBy }: Window, sql: string, place: Surrounding): boolean {
  return partitionBy.some((key) => termOf(key, place).some((side) => side.kind === 'of columns' && side.sql === sql));
}

/** The newest row of each key, by some other time than the row's date. The rows of one key are taken to share that date. */
function dropsRepeats(call: WindowCall, select: Select, { columns }: OfColumns, place: Surrounding): boolean {
  const { partitionBy, orderBy } = completed(call.over, select);
  const isOfOthers = (term: Term): boolean =>
    term.every((side) => side.kind === 'of columns' && !side.columns.some((name) => columns.includes(name)));
  return (
    lowerCase(call.name) === 'row_number' &&
    partitionBy.length > 0 &&
    orderBy.every(({ expression, direction }) => direction === 'desc' && isOfOthers(termOf(expression, place)))
  );
}

/** What holds between a row that comes out and any row of its window. */
function reachOf({ partitionBy, orderBy, frame }: Window, axis: Axis, output: Axis, place: Surrounding): Condition {
  // Only a key that is the same function of the day in every row says which days share a window.
  const onAxis = (term: Term): { inside: Term; outside: Term } | undefined => {
    const [side, another] = term;
    if (side?.kind !== 'of day' || side.axis !== axis || another) return undefined;
    return { inside: [side], outside: [{ ...side, axis: output }] };
  };
  const keys = partitionBy.flatMap((key) => onAxis(termOf(key, place)) ?? []);
  const parts = keys.map(({ inside, outside }) => comparison(inside, '=', outside));

  const [sorted, further] = orderBy;
  const key = sorted && !further && sorted.direction !== 'desc' ? onAxis(termOf(sorted.expression, place)) : undefined;
  const minus = DAY_FUNCTIONS.get('-');
  if (key && minus && frame?.unit === 'range' && frame.from.side === 'preceding' && frame.from.distance)
    parts.push(comparison(key.inside, '>=', applied(minus, [key.outside, termOf(frame.from.distance, place)])));
  return { kind: 'and', parts };
}
