import { parseDay } from '../calendar/day.ts';
import type { RenderOptions } from '../compile/compiler.ts';
import type { ModelNode, UnitTestNode } from '../compile/node.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import type { Session } from '../engine/engine.ts';
import { findColumn } from '../engine/relation.ts';
import { namesOf, describeSelect, type Typed } from '../materialize/columns.ts';
import { dayLiteral, nameList, subquery } from '../materialize/sql.ts';
import { listOf } from '../project/config.ts';
import { locatePlace } from '../project/place.ts';
import type { Project } from '../project/project.ts';
import { dayColumnOf } from '../project/storage.ts';
import { bareName } from '../sql/quote.ts';
import { selectRows } from './fixture.ts';
import type { Workspace } from '../workspace/workspace.ts';

export const HISTORY_COLUMNS = ['start_date', 'end_date'];

/** The day that a unit test plays on, and its other overrides. */
export function overriddenOptions(
  test: UnitTestNode,
  model: ModelNode,
  project: Project,
  base: RenderOptions,
): RenderOptions {
  const { overrides, place } = test.definition;
  const { run_date, is_first_day, is_incremental, ...macros } = overrides.macros;
  const isText = typeof run_date === 'string' || typeof run_date === 'number';
  const day = run_date === undefined ? base.day : parseDay(isText ? String(run_date) : '');
  if (day === undefined) {
    throw new WhError({
      code: 'bad-day',
      message: `The run_date of the unit test ${test.name} isn't a day.`,
      hint: 'Write it as 2022-06-08.',
      location: locatePlace(place, 'overrides', 'macros', 'run_date'),
    });
  }
  const isFirstDay = Boolean(is_first_day ?? day === project.startDate);
  const keepsDays = dayColumnOf(model.storage) !== undefined || model.storage.kind === 'snapshot';
  const isIncremental = Boolean(is_incremental ?? (keepsDays && !isFirstDay));
  const others = { macros, vars: overrides.vars, envVars: overrides.env_vars };
  return { ...base, day, isFirstDay, isIncremental, rowFilter: undefined, overrides: others };
}

/** The select as a daily model stores it. */
export function withDayColumn(model: ModelNode, select: Typed, { dialect }: Session, day: string): Typed {
  const name = dayColumnOf(model.storage);
  if (name === undefined || findColumn(select.columns, name)) return select;
  return {
    sql: `select *, ${dayLiteral(day)} as ${dialect.quoteName(name)} from ${subquery(select.sql)} as day_rows`,
    columns: [...select.columns, { name, type: dialect.typeName('date') }],
  };
}

interface SnapshotDay {
  readonly model: ModelNode;
  readonly select: Typed;
  /** What to put after `from` for the history before the day. */
  readonly before: string | undefined;
}

/** The history of a `changes` or `full` snapshot once the day's select is applied. Nothing is written. */
export async function historyAfter(
  { model, select, before }: SnapshotDay,
  { compiler }: Workspace,
  session: Session,
  options: RenderOptions,
): Promise<Typed> {
  const { dialect } = session;
  const { strategy, unique_key, order_by, deleted_flag } = model.config;
  const spelled = (names: readonly string[]): string[] =>
    names.map((name) => findColumn(select.columns, bareName(name))?.name ?? name);
  const [keys, order, flags] = [spelled(listOf(unique_key)), spelled(listOf(order_by)), spelled(listOf(deleted_flag))];
  const columns = select.columns.filter(({ name }) => !order.includes(name) && !flags.includes(name));
  const dates = HISTORY_COLUMNS.map((name) => ({ name, type: dialect.typeName('date') }));
  const history = before ?? `(${selectRows([], [...columns, ...dates], dialect)})`;

  const list = nameList(dialect, namesOf(columns));
  const lastFirst = order.map((name) => `${dialect.quoteName(name)} desc nulls last`).join(', ');
  const rank = order.length === 0 ? '1' : `rank() over (partition by ${nameList(dialect, keys)} order by ${lastFirst})`;
  const isDeleted = flags.length === 0 ? 'false' : `cast(${nameList(dialect, flags)} as boolean)`;
  const ranked = `(select *, ${rank} as _wh_rank from ${subquery(select.sql)} as day_rows)`;
  const stated = `select ${list}, ${isDeleted} as _wh_deleted from ${ranked} as ranked where _wh_rank = 1`;
  const same = keys.map((key) => `s.${dialect.quoteName(key)} is not distinct from h.${dialect.quoteName(key)}`);
  const vanished = `select ${list}, true from ${history} as h where end_date >= ${dayLiteral(options.day)}
    and not exists (select 1 from (${stated}) as s where ${same.join(' and ')})`;
  const changes = strategy === 'full' ? `(${stated} union all ${vanished})` : `(${stated})`;
  const rule = { history, changes, unique_key: keys, columns: namesOf(columns), deleted_flag: '_wh_deleted' };
  return describeSelect(session, await compiler.callMacro('wh.scd2_merge', rule, model, options));
}
