import type { DaySet } from '../calendar/day-set.ts';
import type { Dialect } from '../engine/engine.ts';
import { findColumn, type Relation } from '../engine/relation.ts';
import { STATE_SCHEMA } from '../engine/state.ts';
import type { Write } from '../engine/write.ts';

/** A daily table of which an environment stores some days. A view under the table's name joins them with the rest. */
export interface OwnDays {
  readonly column: string;
  readonly days: DaySet;
  readonly names: readonly string[];
  /** What to put after `from` for production's rows, with the environment's changes of columns made. */
  readonly rest: string;
}

export function tableOfDays({ database, schema, name }: Relation): Relation {
  return { schema: STATE_SCHEMA, name: [database, schema, name, 'days'].filter(Boolean).join('__') };
}

export function isOwnDay(dialect: Dialect, { column, days }: OwnDays): string {
  const spans = days.map(({ from, to }) => `${dialect.quoteName(column)} between '${from}' and '${to}'`);
  return `coalesce(${spans.join(' or ') || 'false'}, false)`;
}

/** `own` is what to put after `from` for the stored days. */
export function allDays(dialect: Dialect, days: OwnDays, own: string): string {
  const list = days.names.map((name) => dialect.quoteName(name)).join(', ');
  return `select ${list} from ${days.rest} as rest where not ${isOwnDay(dialect, days)}
union all select ${list} from ${own} as own`;
}

export function altered(dialect: Dialect, days: OwnDays, { add, retype, drop }: Write & { kind: 'alter' }): OwnDays {
  const kept = days.names.filter((name) => !drop.includes(name));
  const items = kept.map((name) => {
    const [quoted, change] = [dialect.quoteName(name), findColumn(retype, name)];
    return change ? `cast(${change.using ?? quoted} as ${change.type}) as ${quoted}` : quoted;
  });
  const added = add.map(({ name, type }) => `cast(null as ${type}) as ${dialect.quoteName(name)}`);
  return {
    ...days,
    names: [...kept, ...add.map(({ name }) => name)],
    rest: `(select ${[...items, ...added].join(', ')} from ${days.rest} as rest)`,
  };
}
