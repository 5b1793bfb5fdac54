import { labelOf, type ModelNode } from '../compile/node.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import { findColumn } from '../engine/relation.ts';
import type { Rows } from '../engine/write.ts';
import { listOf } from '../project/config.ts';
import type { Batch, Build, Built } from './build.ts';
import { conform, locateInNode, requireColumns, type Typed, describeSelect } from './columns.ts';
import { contractDefinitions } from './contract.ts';
import { settleColumns, startColumns } from './day-columns.ts';
import { dayLiteral, subquery } from './sql.ts';
import { createTable } from './whole.ts';

/** An incremental model with a `day_column`: running a day replaces exactly that day's rows. */
export async function buildDaily(build: Build<ModelNode>, column: string): Promise<Built> {
  const { node, session } = build;
  const select = await describeSelect(session, await renderDay(build, column));
  const partitions = requireColumns(
    build,
    'partition_by',
    listOf(node.config.partition_by),
    withDay(build, select, column).columns,
  );
  const rows = findColumn(select.columns, column) ? checkDay(build, select, column) : withDay(build, select, column);
  const batch = dayBatch(build, column);
  if (build.existing !== 'table') {
    startColumns(build, rows);
    return { rows: await createTable(build, rows.sql, [...new Set([column, ...partitions])]), batch };
  }
  await contractDefinitions(build, rows.sql);
  return { rows: await replaceDay(build, conform(session, rows, await settleColumns(build, rows)), column), batch };
}

/** A rerun must give what the first run gave, so the model sees only its own earlier days. */
export function renderDay(build: Build<ModelNode>, column: string): Promise<string> {
  const { node, session } = build;
  const earlier = `${session.dialect.quoteName(column)} < '${build.renderOptions.day}'`;
  const before = `(select * from ${session.read(node.relation)} as stored where ${earlier})`;
  return build.render({
    isIncremental: hasEarlierRows(build),
    substitute: (other) => (other.id === node.id ? before : undefined),
  });
}

/** A table that wh has no record of is taken to hold earlier days. */
export function hasEarlierRows({ existing, history, renderOptions }: Build): boolean {
  const first = history.built.firstDay;
  return existing === 'table' && (first === undefined || first < renderOptions.day);
}

export function withDay({ session, renderOptions }: Build, select: Typed, column: string): Typed {
  if (findColumn(select.columns, column)) return select;
  const { dialect } = session;
  return {
    sql: `select *, ${dayLiteral(renderOptions.day)} as ${dialect.quoteName(column)} from ${subquery(select.sql)} as day_rows`,
    columns: [...select.columns, { name: column, type: dialect.typeName('DATE') }],
  };
}

/** The check rides along with the rows, so that the select runs once and is never copied. */
export function checkDay(build: Build, select: Typed, column: string): Typed {
  const { node } = build;
  const { dialect } = build.session;
  const { day } = build.renderOptions;
  const dayColumn = findColumn(select.columns, column);
  if (dayColumn && !/^(date|time|varchar|char|string)/i.test(dayColumn.type))
    throw new WhError({
      code: 'bad-day-column',
      message: `The day_column "${column}" of ${labelOf(node)} is ${dayColumn.type}, and must be a date.`,
      hint: "Write date '{{ run_date }}', or leave the column out and it is added.",
      location: locateInNode(build, 'day_column'),
    });
  const items = select.columns.map((each) => {
    const name = dialect.quoteName(each.name);
    if (each !== dayColumn) return name;
    const before = dialect.quoteText(
      `${labelOf(node)} gave a row of another day while building ${day}: its ${column} is `,
    );
    const after = dialect.quoteText(`. Select only that day, as in: where ${column} = '{{ run_date }}'`);
    const failure = dialect.failure(`concat(${before}, coalesce(cast(${name} as string), 'NULL'), ${after})`);
    return `case when ${name} = '${day}' then ${name} else ${failure} end as ${name}`;
  });
  return { sql: `select ${items.join(', ')} from ${subquery(select.sql)} as day_rows`, columns: select.columns };
}

export function replaceDay(
  { node, session, renderOptions }: Build,
  rows: Rows,
  column: string,
): Promise<number | undefined> {
  return session.write(node.relation, { kind: 'replaceDay', rows, column, day: renderOptions.day });
}

export function dayBatch({ node, session, renderOptions }: Build, column: string): Batch {
  const sameDay = `${session.dialect.quoteName(column)} = '${renderOptions.day}'`;
  return {
    // What `read` gives changes with the session's writes.
    get from(): string {
      return `(select * from ${session.read(node.relation)} as stored where ${sameDay})`;
    },
    completeFor: [column],
  };
}
