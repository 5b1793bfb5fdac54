import type { Range } from '../lexer.ts';
import type { Call, Expression, Literal, Name, Star } from '../tree/expression.ts';
import type { Select } from '../tree/query.ts';
import type { Table } from '../tree/table.ts';
import { NONE } from './cursor.ts';

export function stringLiteral(value: string, { start, end }: Range): Literal {
  return { kind: 'literal', type: 'string', value, start, end };
}

export function plainStar({ start, end }: Range): Star {
  return { kind: 'star', qualifier: NONE, exclude: NONE, replace: NONE, rename: NONE, start, end };
}

export function plainCall(name: Name, args: readonly Expression[], end: number): Call {
  return {
    kind: 'call',
    name,
    qualifier: NONE,
    args,
    distinct: false,
    orderBy: NONE,
    withinGroup: false,
    nulls: undefined,
    filter: undefined,
    over: undefined,
    start: name.start,
    end,
  };
}

export const NO_TABLE_CLAUSES = { alias: undefined, columnAliases: NONE, sample: undefined } as const;

export const NO_QUERY_CLAUSES = {
  with: NONE,
  orderBy: NONE,
  distributeBy: NONE,
  sortBy: NONE,
  clusterBy: NONE,
  limit: undefined,
  limitIsPercent: false,
  offset: undefined,
} as const;

/** `select * from table`, for the syntaxes that mean it without saying so. */
export function selectAll(from: Table, { start, end }: Range): Select {
  const expression = plainStar({ start, end: start });
  return {
    kind: 'select',
    distinct: false,
    distinctOn: NONE,
    items: [{ kind: 'item', expression, alias: undefined, columnAliases: NONE, start, end: start }],
    from,
    where: undefined,
    groupBy: NONE,
    groupByAll: false,
    having: undefined,
    windows: NONE,
    qualify: undefined,
    sample: undefined,
    start,
    end,
    ...NO_QUERY_CLAUSES,
  };
}

/** `a -> b` or `(a, b) -> c` as a lambda. Anything else is given back as it is. */
export function asLambda(arrow: Expression): Expression {
  if (arrow.kind !== 'binary' || arrow.operator !== '->') return arrow;
  const parameters: Name[] = [];
  for (const item of arrow.left.kind === 'row' ? arrow.left.items : [arrow.left]) {
    if (item.kind !== 'column' || item.path.length !== 1) return arrow;
    parameters.push(...item.path);
  }
  return { kind: 'lambda', parameters, body: arrow.right, start: arrow.start, end: arrow.end };
}
