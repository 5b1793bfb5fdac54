import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { addDays, daysFromTo } from '../../calendar/day.ts';
import type { BuildState, SiteNode } from '../data.ts';
import { NodeLink, STATE_NAMES, StateBadge, StateLegend } from './badges.tsx';
import { useCatalog } from './catalog.ts';
import { Choice } from './choice.tsx';
import { DayCell, stateOn } from './day-cell.tsx';
import { monthName } from './format.ts';
import { IconButton } from './icon.tsx';
import { Section } from './section.tsx';
import { Tiles } from './tiles.tsx';

const DAYS_SHOWN = 28;
const ROWS_AT_ONCE = 120;

const FILTERS = [
  [false, 'All'],
  [true, 'Needs a run'],
] as const;

export function DaysPage(): VNode {
  const { layers } = useCatalog();
  const nodes = useMemo(() => layers.flatMap((layer) => layer.nodes).filter((node) => node.state), [layers]);
  const [onlyDue, setOnlyDue] = useState(false);
  const [back, setBack] = useState(0);
  const [limit, setLimit] = useState(ROWS_AT_ONCE);
  if (nodes.length === 0) return <p class="empty">Nothing is known of what is built.</p>;

  const ends = nodes.flatMap(({ days }) => [days[0]?.from ?? [], days.at(-1)?.to ?? []].flat()).sort();
  const [first, last] = [ends[0], ends.at(-1)];
  const end = last && addDays(last, -back);
  const days = first && end ? daysFromTo(addDays(end, 1 - DAYS_SHOWN), end).filter((day) => day >= first) : [];
  const rows = nodes.filter(({ state }) => !onlyDue || (state !== 'built' && state !== 'older'));
  const tools = (
    <>
      <StateLegend />
      <Choice label="Show" options={FILTERS} value={onlyDue} onChange={setOnlyDue} />
      <IconButton icon="left" label="Earlier" disabled={days[0] === first} onClick={() => setBack(back + DAYS_SHOWN)} />
      <IconButton icon="right" label="Later" disabled={back === 0} onClick={() => setBack(back - DAYS_SHOWN)} />
    </>
  );
  const count = (state: string): number => nodes.filter((node) => node.state === state).length;
  return (
    <article class="page">
      <h1>Days</h1>
      <p class="muted">
        Each table counts under the worst of its days. A plain run builds what is missing, stale or failed.
      </p>
      <Tiles
        tiles={Object.entries(STATE_NAMES).map(([state, name]) => ({
          name,
          value: count(state),
          tone: state as BuildState,
        }))}
      />
      <Section title={[...new Set(days.map(monthName))].join(' – ') || 'Tables'} tools={tools}>
        {rows.length === 0 ? (
          <p class="empty">Everything is up to date.</p>
        ) : (
          <Matrix nodes={rows.slice(0, limit)} days={days} />
        )}
        {rows.length > limit && (
          <button type="button" class="more" onClick={() => setLimit(limit * 2)}>
            Show more ({rows.length - limit} left)
          </button>
        )}
      </Section>
    </article>
  );
}

function Matrix({ nodes, days }: { nodes: readonly SiteNode[]; days: readonly string[] }): VNode {
  return (
    <table class="matrix">
      <thead>
        <tr>
          <th>Table</th>
          <th>State</th>
          {days.map((day) => (
            <th key={day} class="date" title={day}>
              {Number(day.slice(8))}
            </th>
          ))}
          <td />
        </tr>
      </thead>
      <tbody>
        {nodes.map((node) => (
          <tr key={node.id}>
            <th scope="row">
              <NodeLink id={node.id} />
            </th>
            <td class="state">{node.state && <StateBadge state={node.state} />}</td>
            {node.days.length > 0 &&
              days.map((day) => (
                <td key={day} class="date">
                  <DayCell day={day} state={stateOn(node.days, day)} />
                </td>
              ))}
            <td class="rest muted" colSpan={node.days.length > 0 ? 1 : days.length + 1}>
              {node.days.length === 0 && days.length > 0 && 'not by day'}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
