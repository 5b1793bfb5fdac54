import { ALL_DAYS, between, type DaySet } from '../../calendar/day-set.ts';
import { type Day, dayOfTime, FAR_PAST } from '../../calendar/day.ts';
import type { Column } from '../../engine/relation.ts';
import type { Query, TableFunction, TableName } from '../../sql/index.ts';
import { inDoubleQuotes } from '../../sql/quote.ts';
import { type Filter, narrow } from './bounds.ts';
import { type Surrounding, termOf } from './expressions.ts';
import { QueryWalk } from './query.ts';
import { listedRows, type KnownColumns, UNKNOWN_ROWS } from './rows.ts';
import { timeOf } from './scalar.ts';
import { type Axis, dayOf, type Term, type UndatedScan, UNKNOWN } from './term.ts';

export interface ParsedSql {
  readonly sql: string;
  readonly query: Query;
  readonly translate?: Surrounding['translate'];
}

/** What a name or a function after `from` stands for. `T` is the caller's own word for a table. */
export type TableMeaning<T> =
  /** A view, or a table that is nothing but its select. */
  | { readonly kind: 'select'; readonly select: ParsedSql }
  | { readonly kind: 'dated'; readonly table: T; readonly dayColumn: string; columns(): readonly Column[] | undefined }
  | { readonly kind: 'undated'; readonly table: T; columns(): readonly Column[] | undefined }
  /** Its rows are read, but no condition on them matters. */
  | { readonly kind: 'whole'; readonly table: T }
  | { readonly kind: 'nothing' };

/** One mention of a table, with the rows of it that can affect the result. */
export interface Scan<T> {
  readonly table: T;
  /** Of a dated table. */
  readonly days: DaySet;
  /** Of an undated table: each date that its rows are picked by. */
  readonly picks: readonly { readonly sql: string; readonly columns: readonly string[]; readonly days: DaySet }[];
}

/** Views that read each other many times over would take for ever. */
const MOST_MENTIONS = 5000;
const DEEPEST_VIEW = 100;

class TooLarge extends Error {}

/**
 * The tables that a query reads, through its CTEs and views, for a build that sees nothing after `day`. A condition
 * counts only where it could be applied to the table itself. Undefined for a query that is too large to follow.
 */
export function scansOf<T>(
  select: ParsedSql,
  day: Day,
  meaningOf: (table: TableName | TableFunction, sql: string, isHive: boolean) => TableMeaning<T>,
): Scan<T>[] | undefined {
  const filters: Filter[] = [];
  const found: { table: T; axis?: Axis; undated?: UndatedScan }[] = [];
  let [count, depth] = [0, 0];
  const mentions = {
    filters,
    get count(): number {
      return count;
    },
    next(): number {
      if (count >= MOST_MENTIONS) throw new TooLarge();
      return count++;
    },
  };

  const rowsOfSelect = (parsed: ParsedSql): KnownColumns => {
    if (++depth > DEEPEST_VIEW) throw new TooLarge();
    const rows = new QueryWalk(parsed, mentions, rowsOfTable).query(parsed.query, undefined, new Map());
    depth--;
    return rows;
  };

  function rowsOfTable(written: TableName | TableFunction, place: Surrounding): KnownColumns {
    const owner = mentions.next();
    const meaning = meaningOf(written, place.sql, place.translate !== undefined);
    if (meaning.kind === 'select') return rowsOfSelect(meaning.select);
    if (meaning.kind === 'nothing')
      return written.kind === 'table' ? UNKNOWN_ROWS : calendarRows(written, owner, place);
    if (meaning.kind === 'dated') {
      const axis = { owner, days: between(FAR_PAST, day) };
      found.push({ table: meaning.table, axis });
      return datedRows(meaning.dayColumn.toLowerCase(), axis, () => meaning.columns());
    }
    const undated = { owner, axes: new Map() };
    found.push({ table: meaning.table, undated });
    const columns = meaning.kind === 'undated' ? meaning.columns() : undefined;
    return columns ? undatedRows(undated, columns) : UNKNOWN_ROWS;
  }

  try {
    rowsOfSelect(select);
    narrow(filters);
  } catch (error) {
    if (error instanceof TooLarge || error instanceof RangeError) return undefined;
    throw error;
  }
  return found.map(({ table, axis, undated }) => ({
    table,
    days: axis?.days ?? ALL_DAYS,
    picks: [...(undated?.axes ?? [])].map(([sql, { columns, days }]) => ({ sql, columns, days })),
  }));
}

function datedRows(dayColumn: string, axis: Axis, columns: () => readonly Column[] | undefined): KnownColumns {
  const output = (name: string): { name: string; term(): Term } => ({
    name,
    term: () => (name === dayColumn ? [dayOf(axis)] : UNKNOWN),
  });
  return {
    find: (name) => (name === dayColumn ? output(name) : 'maybe'),
    list: () => columns()?.map(({ name }) => output(name.toLowerCase())),
  };
}

function undatedRows(scan: UndatedScan, columns: readonly Column[]): KnownColumns {
  return listedRows(
    columns.map(({ name, type }) => ({
      name: name.toLowerCase(),
      // Spark runs with double-quoted names, so this is one spelling for both engines.
      term: () => [{ kind: 'of columns', scan, sql: inDoubleQuotes(name), columns: [name.toLowerCase()], type }],
    })),
  );
}

/** A series of days, such as a model joins to so as to have a row for each. */
function calendarRows({ call }: TableFunction, owner: number, place: Surrounding): KnownColumns {
  const name = call.name.text.toLowerCase();
  if (name !== 'generate_series' && name !== 'range') return UNKNOWN_ROWS;
  const [from, to] = call.args.slice(0, 2).map((arg) => {
    const [end, another] = termOf(arg, place);
    return end?.kind === 'constant' && !another ? timeOf(end.value) : undefined;
  });
  if (!from || !to || from.ms > to.ms) return UNKNOWN_ROWS;
  const axis = { owner, days: between(dayOfTime(from.ms), dayOfTime(to.ms)) };
  return listedRows([
    { name, term: () => [{ kind: 'of day', axis, at: (ms) => ({ type: 'timestamp', ms }), direction: 1 }] },
  ]);
}
