import { labelOf } from '../compile/node.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import { cellToText } from '../engine/result.ts';
import { listOf } from '../project/config.ts';
import type { Build } from './build.ts';
import { namesOf, locateInNode, requireColumns, type Typed } from './columns.ts';
import { nameList, subquery } from './sql.ts';

const KEYS_SHOWN = 5;

/** The select without the rows that a later one of the same key, by `order_by`, supersedes. */
export function lastRowsOfKeys(build: Build, select: Typed, keys: readonly string[]): Typed {
  const { dialect } = build.session;
  const order = requireColumns(build, 'order_by', listOf(build.node.config.order_by), select.columns);
  if (order.length === 0) return select;
  const lastFirst = order.map((name) => `${dialect.quoteName(name)} desc nulls last`).join(', ');
  const rank = `rank() over (partition by ${nameList(dialect, keys)} order by ${lastFirst})`;
  const ranked = `select *, ${rank} as _wh_rank from ${subquery(select.sql)} as unranked`;
  const sql = `select ${nameList(dialect, namesOf(select.columns))} from (${ranked}) as ranked where _wh_rank = 1`;
  return { sql, columns: select.columns };
}

/** Picking one of two rows at random would give another table on each run. `labels` are the keys as the user wrote them. */
export async function refuseDuplicateKeys(
  build: Build,
  from: string,
  keys: readonly string[],
  nullsMatch: boolean,
  labels = keys,
): Promise<void> {
  const { session, node } = build;
  const list = nameList(session.dialect, keys);
  const counted = nullsMatch
    ? 'true'
    : keys.map((key) => `${session.dialect.quoteName(key)} is not null`).join(' and ');
  const found = await session.query(
    `select ${list}, count(*) from ${from} as batch where ${counted} group by ${list} having count(*) > 1 order by ${list} limit ${KEYS_SHOWN}`,
  );
  if (found.rows.length === 0) return;
  // A key may be an expression, whose value shows those of the columns in it.
  const namesIn = (label: string): string[] => [label, ...(label.match(/[\p{L}\p{N}_]+/gu) ?? [])];
  const hidden = await build.personalColumns(labels.flatMap(namesIn));
  const described = found.rows.map((row) => {
    const values = labels.map(
      (key, index) =>
        `${key} = ${namesIn(key).some((name) => hidden.has(name)) ? '(hidden)' : cellToText(row[index] ?? null)}`,
    );
    return `${values.join(', ')} (${cellToText(row.at(-1) ?? null)} rows)`;
  });
  const ordered = node.config.order_by !== undefined;
  throw new WhError({
    code: 'duplicate-key',
    message: `${labelOf(node)} has more than one row for a key${ordered ? ', and order_by does not separate them' : ''}: ${described.join('; ')}.`,
    hint: ordered
      ? 'Add a column to order_by that does, or select one row for each key.'
      : node.storage.kind === 'clock snapshot'
        ? 'Select one row for each key, or add the columns that tell them apart to unique_key.'
        : "Select one row for each key, or set order_by to the column that picks a key's last row.",
    location: locateInNode(build, 'unique_key'),
  });
}
