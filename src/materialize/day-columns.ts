import { DayMap } from '../calendar/day-map.ts';
import { type DaySet, includes, only, union, without } from '../calendar/day-set.ts';
import { type Column, findColumn } from '../engine/relation.ts';
import { cellToText } from '../engine/result.ts';
import { type DayColumns, widestType } from '../ledger/columns.ts';
import { type DayColumn, WHOLE } from '../ledger/facts.ts';
import { dayColumnOf } from '../project/storage.ts';
import type { Build } from './build.ts';
import { storedColumns, type Typed } from './columns.ts';
import { type Alteration, alterTable, planChanges, retyped } from './evolve.ts';
import { hasValues, noCommonType } from './fit-type.ts';
import { subquery } from './sql.ts';

// A column of a table that keeps days has the one type that holds what each of its days delivers now. So it narrows
// again once the day that widened it is corrected, and the order of the runs makes no difference.

/** One day's rows. A model's own select needs nothing but `Typed`. */
export interface DayRows extends Typed {
  readonly delivered?: readonly DayColumn[] | undefined;
  /** Whether the project states the column's type, so that days of older code follow it where their values fit. */
  isStated?(this: void, column: string): boolean;
  /** SQL that gives text the type, or NULL. */
  convert?(this: void, text: string, type: string): Promise<string>;
}

function deliveredBy(build: Build, rows: DayRows): readonly DayColumn[] {
  return rows.delivered ?? rows.columns.filter(({ name }) => !build.isLeftOver(name));
}

/** Tells the ledger of the columns of a new table, and gives what it was told. */
export function startColumns(build: Build, rows: DayRows): DayColumns {
  const columns = new DayMap<readonly DayColumn[]>().with(only(build.renderOptions.day), deliveredBy(build, rows));
  build.recordColumns(columns);
  return columns;
}

/** Makes the node's table ready for the day's rows, and gives its columns after that. */
export async function settleColumns(build: Build, rows: DayRows): Promise<Column[]> {
  const stored = await storedColumns(build.session, build.node.relation);
  return alterTable(build, build.node.relation, stored, (await planColumns(build, rows, stored)).alteration);
}

/** Works out what must become of the stored columns, and tells the ledger. */
export async function planColumns(
  build: Build,
  rows: DayRows,
  stored: readonly Column[],
): Promise<{ readonly alteration: Alteration; readonly byDay: DayColumns }> {
  const { history, renderOptions } = build;
  const { add, drop } = planChanges(build, stored, rows.columns, true);
  const isStored = ({ name }: DayColumn): boolean => findColumn([...stored, ...add], name) !== undefined;
  // A table that wh has no record of is taken to hold rows that need all that it has.
  const known = history.columns.isEmpty
    ? history.columns.with(
        only(WHOLE),
        stored.map((column) => ({ ...column, assumed: true as const })),
      )
    : history.columns;
  const settling = new Settling(
    build,
    rows,
    known.with(only(renderOptions.day), deliveredBy(build, rows).filter(isStored)),
  );

  const retype: Alteration['retype'][number][] = [];
  const unused: string[] = [];
  for (const column of stored.filter(({ name }) => !drop.includes(name))) {
    const wasOnlyThisDays =
      findColumn(known.get(renderOptions.day) ?? [], column.name) && !settling.hasColumn(column.name);
    if (wasOnlyThisDays && !(rows.isStated?.(column.name) ?? findColumn(rows.columns, column.name)))
      unused.push(column.name);
    else retype.push(...(await settling.settle(column)));
  }
  if (retype.length > 0) build.requireAlone();
  build.recordColumns(settling.byDay);
  return { alteration: { add, retype, drop: [...drop, ...unused] }, byDay: settling.byDay };
}

/** Decides the type of one column after another, and corrects what is known of the days as it learns more. */
class Settling {
  private readonly today: DaySet;

  constructor(
    private readonly build: Build,
    private readonly rows: DayRows,
    public byDay: DayColumns,
  ) {
    this.today = only(build.renderOptions.day);
  }

  hasColumn(name: string): boolean {
    return this.byDay.stretches.some(({ value }) => findColumn(value, name));
  }

  /** Gives the change of the column's type, if it needs one. */
  async settle(stored: Column): Promise<Alteration['retype']> {
    const { name } = stored;
    const incoming = findColumn(this.rows.columns, name)?.type;
    const isDoubtful = (type: string | null | undefined): boolean => type === undefined || this.isText(type);
    // A model's day that is built again may have been the last with a value that kept the column text.
    const mayNarrow =
      !this.rows.delivered &&
      this.build.history.built.has(this.build.renderOptions.day) &&
      this.byDay.stretches.some(({ value }) => (findColumn(value, name)?.type ?? stored.type) !== stored.type);
    if (incoming !== undefined && (incoming !== stored.type || mayNarrow) && isDoubtful(this.widest(name)))
      await this.noteEmptyDays(name);

    const type = (await this.statedType(stored)) ?? this.widest(name);
    if (type === undefined) throw noCommonType(this.build, stored, incoming ?? stored.type);
    const wanted = type ?? (this.rows.isStated?.(name) ? incoming : undefined) ?? stored.type;
    if (wanted === stored.type) return [];
    const change = { ...retyped(this.build, { name, type: wanted }), using: await this.converted(stored, wanted) };
    // What the ledger says of a day is checked against its rows before any of them could be lost.
    const isLossy =
      this.build.session.dialect.widerType(stored.type, wanted) !== wanted && this.dayColumn !== undefined;
    if (isLossy && (await this.hasOtherRows(name, `${change.using} is null`))) return [];
    this.relabel(name, this.byDay.days, (column) => ({ ...column, asWritten: undefined }));
    return [change];
  }

  private get dayColumn(): string | undefined {
    return dayColumnOf(this.build.node.storage);
  }

  private isText(type: string | null): boolean {
    return type?.toLowerCase() === this.build.session.dialect.typeName('VARCHAR').toLowerCase();
  }

  private widest(name: string, days = this.byDay.days): string | null | undefined {
    const types = this.byDay.touching(days).map(({ value }) => findColumn(value, name)?.type ?? null);
    return widestType(this.build.session.dialect, types);
  }

  private relabel(name: string, days: DaySet, change: (column: DayColumn) => DayColumn): void {
    for (const stretch of this.byDay.touching(days)) {
      const column = findColumn(stretch.value, name);
      const part = without([stretch], without([stretch], days));
      if (column) this.byDay = this.byDay.with(part, stretch.value.with(stretch.value.indexOf(column), change(column)));
    }
  }

  /** A day without values in the column was given some type for it, which must not count. */
  private async noteEmptyDays(name: string): Promise<void> {
    const { build, rows, dayColumn } = this;
    const { session, node } = build;
    const table = session.read(node.relation);
    const empty = (column: DayColumn): DayColumn => ({ ...column, type: null });
    if (!rows.delivered && !(await hasValues(build, subquery(rows.sql), name))) this.relabel(name, this.today, empty);
    let filled = this.byDay.days;
    if (dayColumn !== undefined) {
      const [day, column] = [dayColumn, name].map((each) => session.dialect.quoteName(each));
      const found = await session.query(
        `select distinct cast(${day} as date) from ${table} as t where ${column} is not null`,
      );
      const days = only(...found.rows.map(([cell = null]) => cellToText(cell)));
      filled = without(days, this.byDay.days).length > 0 ? union(days, only(WHOLE)) : days;
    } else if (!(await hasValues(build, table, name))) filled = [];
    this.relabel(name, without(this.byDay.days, union(filled, this.today)), empty);
  }

  /** The type that today's code gives the column, if the days that other code built can all take it. */
  private async statedType(stored: Column): Promise<string | undefined> {
    const { name } = stored;
    const assumed = this.byDay.daysWhere((columns) => findColumn(columns, name)?.assumed === true);
    const older = union(assumed, (this.rows.isStated?.(name) ?? true) ? without(this.build.olderDays, this.today) : []);
    if (older.length === 0 || includes(older, this.byDay.lastDay ?? WHOLE)) return undefined;
    const type = this.widest(name, without(this.byDay.days, older));
    if (!type || type === this.widest(name)) return undefined;

    const [value, converted] = [this.build.session.dialect.quoteName(name), await this.converted(stored, type)];
    // Text may have had fewer zeros at the end of a fraction, but `007` is not 7.
    const plain = (text: string): string =>
      `case when ${text} like '%.%' then trim(trailing '.' from trim(trailing '0' from ${text})) else ${text} end`;
    const isSame = this.isText(stored.type)
      ? `${plain(`cast(${converted} as string)`)} = ${plain(value)}`
      : `try_cast(${converted} as ${stored.type}) = ${value}`;
    if (!this.canCast(stored.type, type) || (await this.hasOtherRows(name, `not coalesce(${isSame}, false)`)))
      return undefined;
    this.relabel(name, older, (column) => ({
      name: column.name,
      optional: column.optional,
      type: column.type && type,
    }));
    return type;
  }

  /** Between other types, an engine may refuse even to try. A float holds no decimal exactly, though it may print as one. */
  private canCast(from: string, to: string): boolean {
    const isNumber = (type: string): boolean =>
      /^(?:u?(?:tiny|small|big|huge)?int|decimal|double|float)[^[]*$/i.test(type);
    return (
      this.build.session.dialect.widerType(from, to) !== undefined ||
      (isNumber(from) && isNumber(to) && !/^(?:double|float)/i.test(to))
    );
  }

  private async converted(stored: Column, type: string): Promise<string> {
    const value = this.build.session.dialect.quoteName(stored.name);
    return this.rows.convert && this.isText(stored.type)
      ? this.rows.convert(value, type)
      : `try_cast(${value} as ${type})`;
  }

  /** Whether a row that stays has a value in the column for which the condition holds. */
  private async hasOtherRows(name: string, condition: string): Promise<boolean> {
    const { session, node, renderOptions } = this.build;
    const { dialect } = session;
    const stays =
      this.dayColumn === undefined ? 'true' : `${dialect.quoteName(this.dayColumn)} <> '${renderOptions.day}'`;
    const where = `${stays} and ${dialect.quoteName(name)} is not null and ${condition}`;
    return (
      (await session.query(`select 1 from ${session.read(node.relation)} as t where ${where} limit 1`)).rows.length > 0
    );
  }
}
