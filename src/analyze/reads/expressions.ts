import { childrenOf, type Expression, type Name, type Query, type SqlNode } from '../../sql/index.ts';
import { ADD_MONTHS, DAY_FUNCTIONS, type DayFunction } from './functions.ts';
import { lookUp, type NameScope, type Rows } from './rows.ts';
import { interval, number, numberOf, parseInterval, text, textOf } from './scalar.ts';
import { applied, asOfDay, constant, detached, type OfColumns, type Term, UNKNOWN } from './term.ts';

interface NamedSql {
  readonly name: string;
  readonly type: string;
  readonly sql: string;
}

/** Where an expression stands. */
export interface Surrounding {
  /** The text that its offsets are in. */
  readonly sql: string;
  /** For HiveQL: an expression over these columns in the engine's SQL, with its type. */
  readonly translate?:
    | ((expression: string, columns: readonly NamedSql[]) => Omit<NamedSql, 'name'> | undefined)
    | undefined;
  readonly scope: NameScope | undefined;
  rowsOf(subquery: Query): Rows;
}

export function lowerCase({ text: name }: Name): string {
  return name.toLowerCase();
}

export function termOf(expression: Expression, place: Surrounding): Term {
  switch (expression.kind) {
    case 'literal':
      if (expression.type === 'string') return constant(text(expression.value));
      return expression.type === 'number' && /^\d+$/.test(expression.value)
        ? constant(number(+expression.value))
        : UNKNOWN;
    case 'column': {
      const { term, fields } = lookUp(place.scope, expression.path.map(lowerCase));
      const suffix = expression.path
        .slice(expression.path.length - fields.length)
        .map((name) => `.${source(name, place)}`);
      if (fields.length === 0) return term;
      if (place.translate) return UNKNOWN;
      return term.flatMap((side) =>
        side.kind === 'of columns' ? { ...side, sql: side.sql + suffix.join(''), type: undefined } : UNKNOWN,
      );
    }
    case 'interval': {
      const { unit } = expression;
      const apply: DayFunction['apply'] = ([value]) =>
        unit ? interval(numberOf(value), unit) : parseInterval(textOf(value));
      return detached(applied({ apply, direction: () => 0 }, [termOf(expression.value, place)]));
    }
    case 'subquery':
      return expression.form === 'plain' ? detached(firstColumn(expression.query, place)) : UNKNOWN;
    default:
      return termOfCall(expression, place);
  }
}

export function firstColumn(query: Query, place: Surrounding): Term {
  return place.rowsOf(query).list()?.[0]?.term() ?? UNKNOWN;
}

function callOf(expression: Expression): { readonly name: string; readonly args: readonly Expression[] } | undefined {
  switch (expression.kind) {
    case 'binary':
      return { name: expression.operator, args: [expression.left, expression.right] };
    case 'unary':
      return { name: expression.operator === '-' ? 'negate' : expression.operator, args: [expression.operand] };
    case 'cast':
      // A precision can round a time up to the next day.
      return expression.type.modifiers.length > 0
        ? undefined
        : { name: `as ${expression.type.name}`, args: [expression.operand] };
    case 'call':
      return expression.over || expression.qualifier.length > 0
        ? undefined
        : { name: lowerCase(expression.name), args: expression.args };
    default:
      return undefined;
  }
}

/** With these, a column of an undated table is taken for a time, whatever its type. */
const TAKES_TIME =
  /^(?:date_?(?:add|sub|diff|trunc|part|format)|add_months|trunc|last_day|year|quarter|month|day|extract|strftime)$/;

/** These make a value from one row, and give NULL, or no day, for a row of NULLs. */
const MAKES_DAY =
  /^(?:as .*|[-+*/]|\/\/|->>?|\|\||at time zone|timezone|date|to_date|(?:try_)?(?:strptime|to_timestamp)|epoch_ms|from_unixtime|from_utc_timestamp|timestamp_(?:seconds|millis)|make_(?:date|timestamp)|substr(?:ing)?|left|trim|replace|json_extract_string|get_json_object)$/;
const CHOOSES_DAY = /^(?:coalesce|nvl|greatest|least)$/;

/** Spark writes the unit of `dateadd` and `datediff` as a bare word. */
const TAKES_BARE_UNIT = /^(?:date_?add|timestampadd)$/;

function termOfCall(expression: Expression, place: Surrounding): Term {
  const call = callOf(expression);
  if (!call) return UNKNOWN;
  const { name } = call;
  const functions = name === 'add_months' ? ADD_MONTHS : [DAY_FUNCTIONS.get(name) ?? []].flat();
  if (functions.length === 0 && !MAKES_DAY.test(name) && !CHOOSES_DAY.test(name)) return UNKNOWN;
  const args = call.args.map((arg, index) =>
    index === 0 && call.args.length === 3 && arg.kind === 'column' && TAKES_BARE_UNIT.test(name)
      ? constant(text(source(arg, place)))
      : termOf(arg, place),
  );
  if (args.some((term) => term.some(({ kind }) => kind === 'of columns'))) {
    const hasInterval = args.flat().some((side) => side.kind === 'constant' && side.value.type === 'interval');
    const isTime = (side: OfColumns): boolean =>
      TAKES_TIME.test(name) || hasInterval || (functions.length > 0 && side.type?.toUpperCase() === 'DATE');
    if (!args.flat().every((side) => side.kind !== 'of columns' || isTime(side)))
      return overColumns(expression, { name, args: call.args }, args, place);
  }
  const times = args.map((term) => term.map((side) => (side.kind === 'of columns' ? asOfDay(side, 'time') : side)));
  return functions.length === 0 ? UNKNOWN : functions.flatMap((fn) => applied(fn, times));
}

/** The call as SQL over the columns of one undated table, if its other arguments are written out. */
function overColumns(
  expression: Expression,
  call: { readonly name: string; readonly args: readonly Expression[] },
  terms: readonly Term[],
  place: Surrounding,
): Term {
  const found: OfColumns[] = [];
  const named: NamedSql[] = [];
  let [sql, at] = ['', expression.start];
  for (const [index, arg] of call.args.entries()) {
    const [side, another] = terms[index] ?? [];
    if (isWrittenOut(arg) && !CHOOSES_DAY.test(call.name)) continue;
    if (side?.kind !== 'of columns' || another || arg.start < at || side.scan !== (found[0] ?? side).scan)
      return UNKNOWN;
    const operand = {
      name: `wh_operand_${index}`,
      type: side.type ?? '',
      sql: /^["`\w]+$/.test(side.sql) ? side.sql : `(${side.sql})`,
    };
    named.push(operand);
    sql += place.sql.slice(at, arg.start) + (place.translate ? operand.name : operand.sql);
    at = arg.end;
    found.push(side);
  }
  const [first] = found;
  if (!first || !(MAKES_DAY.test(call.name) || CHOOSES_DAY.test(call.name))) return UNKNOWN;
  const columns = [...new Set(found.flatMap((side) => side.columns))];
  const type = /^(?:as date|date|to_date|make_date)$/.test(call.name) ? 'DATE' : undefined;
  sql += place.sql.slice(at, expression.end);
  const result = place.translate ? place.translate(sql, named) : { sql, type };
  return result ? [{ ...first, ...result, columns }] : UNKNOWN;
}

function isWrittenOut(node: SqlNode): boolean {
  return node.kind !== 'column' && node.kind !== 'subquery' && childrenOf(node).every(isWrittenOut);
}

function source({ start, end }: { readonly start: number; readonly end: number }, { sql }: Surrounding): string {
  return sql.slice(start, end);
}
