import { DOUBLE, INT, type HiveType } from '../types/type.ts';
import { convert } from '../values/convert.ts';
import { cast } from '../values/sql.ts';
import type { Value } from '../values/value.ts';
import { any, constantOf, int, typed, type HiveFunction } from './define.ts';

/** A function that exists only with `over`. It is given that clause, and whether the call says `ignore nulls`. */
export type WindowFunction = HiveFunction<(over: string, ignoresNulls: boolean) => Value>;

/** Hive takes arguments here, and ignores them. */
function ranking(name: string, type: HiveType): WindowFunction {
  return typed({ rest: any }, () => (over: string) => ({
    sql: cast(`${name}() ${over}`, type.kind),
    uncast: `(${name}() ${over})`,
    type,
  }));
}

function neighbour(name: string): WindowFunction {
  return typed(
    { required: [any], optional: [int, any] },
    ({ timeZone }, value, offset, fallback) =>
      (over: string, ignoresNulls: boolean) => {
        const args = [value, offset, fallback && convert(fallback, value.type, timeZone)].flatMap((each) =>
          each ? [each.sql] : [],
        );
        return { sql: `(${name}(${args.join(', ')}${ignoresNulls ? ' ignore nulls' : ''}) ${over})`, type: value.type };
      },
  );
}

function edge(name: string): WindowFunction {
  return typed(
    { required: [any], optional: [any] },
    (context, { sql, type }, skips) =>
      (over: string, ignoresNulls: boolean) => {
        const skipsNulls = ignoresNulls || (skips && constantOf(skips, 'The second argument', context) === 'true');
        return { sql: `(${name}(${sql}${skipsNulls ? ' ignore nulls' : ''}) ${over})`, type };
      },
  );
}

export const WINDOW_FUNCTIONS: Readonly<Record<string, WindowFunction>> = {
  cume_dist: ranking('cume_dist', DOUBLE),
  dense_rank: ranking('dense_rank', INT),
  first: edge('first_value'),
  first_value: edge('first_value'),
  lag: neighbour('lag'),
  last: edge('last_value'),
  last_value: edge('last_value'),
  lead: neighbour('lead'),
  ntile: typed([int], (_, { sql }) => (over: string) => ({ sql: cast(`ntile(${sql}) ${over}`, 'int'), type: INT })),
  percent_rank: ranking('percent_rank', DOUBLE),
  rank: ranking('rank', INT),
  row_number: ranking('row_number', INT),
};
