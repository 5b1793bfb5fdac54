import type { Day } from '../../calendar/day.ts';
import { labelOf } from '../../compile/node.ts';
import { type DayStatus, shownStateOf, worstOf } from '../../inspect/day-status.ts';
import { SHOWN_STATES, type ShownState } from '../../inspect/shown-states.ts';
import type { NodeStatus, WarehouseStatus } from '../../inspect/status.ts';
import type { Colors } from './printer.ts';
import { widestLabel } from './table.ts';
import { count, listed, pad } from './text.ts';

const LOOKS = {
  expired: { mark: 'e', tint: 'dim' },
  built: { mark: '■', tint: 'green' },
  archived: { mark: 'a', tint: 'green' },
  'late copy': { mark: 'c', tint: 'yellow' },
  'older code': { mark: 'o', tint: 'cyan' },
  'older input': { mark: 'i', tint: 'cyan' },
  missing: { mark: '·', tint: 'dim' },
  stale: { mark: '~', tint: 'yellow' },
  failed: { mark: 'x', tint: 'red' },
} as const satisfies Record<ShownState, object>;
const MOST_COLUMNS = 60;
const ROOM_FOR_WORDS = 30;

export function statusData({ nodes, orphans }: WarehouseStatus): object {
  return {
    nodes: nodes.map(({ node, cadence, days }) => ({
      name: labelOf(node),
      id: node.id,
      cadence,
      days: [...days].map(([day, found]) => ({
        day: cadence === 'undated' ? null : day,
        state: found.archived || found.copiedOn ? found.state : shownStateOf(found),
        reason: found.reason,
        failed_tests: found.failedTests?.map(labelOf),
        cause: found.cause,
        archived: found.archived,
        copied_on: found.copiedOn,
      })),
    })),
    orphans: orphans.map(({ table, builtBy }) => ({ table, built_by: builtBy })),
  };
}

/** Nodes against days. Where the days don't fit, a column stands for several and shows the worst. */
export function formatStatus({ nodes, orphans, tracked }: WarehouseStatus, colors: Colors, width: number): string {
  const days = [
    ...new Set(nodes.flatMap((status) => (status.cadence === 'undated' ? [] : [...status.days.keys()]))),
  ].sort();
  const nameWidth = widestLabel(nodes);
  const perColumn = Math.ceil(days.length / Math.max(10, Math.min(MOST_COLUMNS, width - nameWidth - ROOM_FOR_WORDS)));
  const columns = Array.from({ length: days.length === 0 ? 0 : Math.ceil(days.length / perColumn) }, (_, index) =>
    days.slice(index * perColumn, (index + 1) * perColumn),
  );
  const paint = (state: ShownState): string => colors[LOOKS[state].tint](LOOKS[state].mark);
  const cell = (status: NodeStatus, group: readonly Day[]): string => {
    const worst = worstOf(group.flatMap((day) => status.days.get(day) ?? []).map(shownStateOf));
    return worst && status.cadence !== 'undated' ? paint(worst) : ' ';
  };

  const span = `${days[0]} to ${days.at(-1)}${perColumn > 1 ? `, ${perColumn} days a column` : ''}`;
  const lines = nodes.map((status) =>
    [pad(labelOf(status.node), nameWidth), columns.map((group) => cell(status, group)).join(''), summarize(status)]
      .filter(Boolean)
      .join('  '),
  );
  const shown = new Set(nodes.flatMap((status) => [...status.days.values()].map(shownStateOf)));
  const legend = SHOWN_STATES.filter((state) => shown.has(state))
    .map((state) => `${paint(state)} ${state}`)
    .join('  ');
  return [
    ...(days.length > 0 ? [`${' '.repeat(nameWidth)}  ${colors.bold(span)}`, ...lines, '', legend] : lines),
    ...(tracked
      ? []
      : ['', 'This project keeps no ledger, so only what exists is known. The flag skip_up_to_date starts one.']),
    ...(orphans.length > 0
      ? ['', `wh built ${count(orphans.length, 'table')} that no model owns any more; wh clean --orphans drops them:`]
      : []),
    ...orphans.map(({ table }) => `  ${table}`),
  ].join('\n');
}

function causeOf({ state, reason, skipped, failedTests }: DayStatus): string {
  if (state !== 'stale' && state !== 'failed' && !skipped) return '';
  return ` (${reason}${failedTests ? `: ${listed(failedTests.map(labelOf))}` : ''})`;
}

function summarize({ days, cadence }: NodeStatus): string {
  const all = [...days];
  const parts = SHOWN_STATES.toReversed().flatMap((state) => {
    const [first, ...more] = all.filter(([, found]) => shownStateOf(found) === state);
    if (!first) return [];
    const why = causeOf(first[1]);
    if (cadence !== 'daily' || more.length + 1 === all.length) return [state + why];
    return state === 'built' ? [] : [`${state}: ${first[0]}${more.length > 0 ? ` and ${more.length} more` : ''}${why}`];
  });
  return parts.join('; ');
}
