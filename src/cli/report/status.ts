import type { Day } from '../../calendar/day.ts';
import { labelOf } from '../../compile/node.ts';
import type { DayState } from '../../plan/staleness.ts';
import type { NodeStatus, WarehouseStatus } from '../../inspect/status.ts';
import type { Colors } from './printer.ts';
import { widestLabel } from './table.ts';
import { count, pad } from './text.ts';

/** From the state that matters least to the one that matters most. */
const LOOKS = {
  built: { mark: '■', tint: 'green', word: 'built' },
  archived: { mark: 'a', tint: 'green', word: 'archived' },
  lateCopy: { mark: 'c', tint: 'yellow', word: 'late copy' },
  olderCode: { mark: 'o', tint: 'cyan', word: 'older code' },
  olderInput: { mark: 'i', tint: 'cyan', word: 'older input' },
  missing: { mark: '·', tint: 'dim', word: 'missing' },
  stale: { mark: '~', tint: 'yellow', word: 'stale' },
  failed: { mark: 'x', tint: 'red', word: 'failed' },
} as const;
type State = keyof typeof LOOKS;
const STATES = Object.keys(LOOKS) as State[];
const MOST_COLUMNS = 60;
const ROOM_FOR_WORDS = 30;

function lookOf({ state, cause, archived, copiedOn }: DayState): State {
  if (state === 'older') return cause === 'code' ? 'olderCode' : 'olderInput';
  return archived ? 'archived' : copiedOn ? 'lateCopy' : state;
}

export function statusData({ nodes, orphans }: WarehouseStatus): object {
  return {
    nodes: nodes.map(({ node, cadence, days }) => ({
      name: labelOf(node),
      id: node.id,
      cadence,
      days: [...days].map(([day, found]) => ({
        day: cadence === 'undated' ? null : day,
        state: found.archived || found.copiedOn ? found.state : LOOKS[lookOf(found)].word,
        reason: found.reason,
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
  const paint = (state: State): string => colors[LOOKS[state].tint](LOOKS[state].mark);
  const cell = (status: NodeStatus, group: readonly Day[]): string => {
    const looks = group.flatMap((day) => status.days.get(day) ?? []).map(lookOf);
    const worst = STATES.findLast((state) => looks.includes(state));
    return worst && status.cadence !== 'undated' ? paint(worst) : ' ';
  };

  const span = `${days[0]} to ${days.at(-1)}${perColumn > 1 ? `, ${perColumn} days a column` : ''}`;
  const lines = nodes.map((status) =>
    [pad(labelOf(status.node), nameWidth), columns.map((group) => cell(status, group)).join(''), summarize(status)]
      .filter(Boolean)
      .join('  '),
  );
  const shown = new Set(nodes.flatMap((status) => [...status.days.values()].map(lookOf)));
  const legend = STATES.filter((state) => shown.has(state))
    .map((state) => `${paint(state)} ${LOOKS[state].word}`)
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

function summarize({ days, cadence }: NodeStatus): string {
  const all = [...days];
  const parts = STATES.toReversed().flatMap((state) => {
    const [first, ...more] = all.filter(([, found]) => lookOf(found) === state);
    const { word } = LOOKS[state];
    if (!first) return [];
    const why = state === 'stale' ? ` (${first[1].reason})` : '';
    if (cadence !== 'daily' || more.length + 1 === all.length) return [word + why];
    return state === 'built' ? [] : [`${word}: ${first[0]}${more.length > 0 ? ` and ${more.length} more` : ''}${why}`];
  });
  return parts.join('; ');
}
