import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { addDays, daysFromTo } from '../../../calendar/day.ts';
import { SHOWN_STATES } from '../../../inspect/shown-states.ts';
import type { SiteNode } from '../../data.ts';
import { isDue, NodeLink, StateBadge, StateLegend } from '../badges.tsx';
import { useCatalog } from '../catalog.ts';
import { Choice } from '../choice.tsx';
import { monthName } from '../format.ts';
import { IconButton } from '../icon.tsx';
import { useFirst } from '../more.tsx';
import { Section } from '../section.tsx';
import { Tiles } from '../tiles.tsx';
import { useKept } from '../visit.ts';
import { Causes, causesOf } from './causes.tsx';
import { DayCell } from './day-cell.tsx';

const ROWS_AT_ONCE = 120;
const CAUSES_AT_ONCE = 8;

const FILTERS = [
  [false, 'All'],
  [true, 'Needs a run'],
] as const;

export function DaysPage(): VNode {
  const { layers, data } = useCatalog();
  const nodes = useMemo(() => layers.flatMap((layer) => layer.nodes).filter((node) => node.state), [layers]);
  // A hidden node isn't listed, but its failure is still what the others wait for.
  const causes = useMemo(
    () => causesOf(data.nodes).filter(({ node, state }) => (node.hidden ? state === 'failed' : isDue(state))),
    [data],
  );
  if (nodes.length === 0) return <p class="empty">Nothing is known of what is built.</p>;

  const tiles = SHOWN_STATES.map((state) => ({
    name: state,
    value: nodes.filter((node) => node.state === state).length,
    tone: state,
  }));
  return (
    <article class="page">
      <h1>Days</h1>
      <p class="muted">
        Each table counts under the worst of its days. A plain run builds what is missing, stale or failed.
      </p>
      <Tiles tiles={tiles.filter(({ tone, value }) => value > 0 || tone === 'built' || isDue(tone))} />
      {causes.length > 0 && (
        <Section title="Causes" note={causes.length}>
          <Causes causes={causes} atFirst={CAUSES_AT_ONCE} namesNodes />
        </Section>
      )}
      <TablesByDay nodes={nodes} />
    </article>
  );
}

function TablesByDay({ nodes }: { nodes: readonly SiteNode[] }): VNode {
  const [onlyDue, setOnlyDue] = useKept('only due', false);
  const [back, setBack] = useKept('days back', 0);
  const atOnce = useDaysAtOnce();
  const wanted = nodes.filter(({ state }) => !onlyDue || isDue(state));
  const [rows, more] = useFirst('tables', wanted, ROWS_AT_ONCE);
  const ends = nodes.flatMap(({ days }) => [days[0]?.from ?? [], days.at(-1)?.to ?? []].flat()).sort();
  const [first, last] = [ends[0], ends.at(-1)];
  const end = last && addDays(last, -back);
  const days = first && end ? daysFromTo(addDays(end, 1 - atOnce), end).filter((day) => day >= first) : [];
  const tools = (
    <>
      <StateLegend spans={nodes.flatMap((node) => node.days)} />
      <Choice label="Show" options={FILTERS} value={onlyDue} onChange={setOnlyDue} />
      <IconButton
        icon="left"
        label="Earlier"
        disabled={days.length === 0 || days[0] === first}
        onClick={() => setBack(back + atOnce)}
      />
      <IconButton
        icon="right"
        label="Later"
        disabled={back === 0}
        onClick={() => setBack(Math.max(0, back - atOnce))}
      />
    </>
  );
  return (
    <Section title={[...new Set(days.map(monthName))].join(' – ') || 'Tables'} tools={tools}>
      {rows.length === 0 ? <p class="empty">Everything is up to date.</p> : <Matrix nodes={rows} days={days} />}
      {more}
    </Section>
  );
}

/** As many weeks as fit, so that the latest day is never off the screen. */
function useDaysAtOnce(): number {
  const fitting = (): number => (innerWidth < 800 ? 7 : innerWidth < 1400 ? 14 : 28);
  const [count, setCount] = useState(fitting);
  useLayoutEffect(() => {
    const update = (): void => setCount(fitting());
    addEventListener('resize', update);
    return () => removeEventListener('resize', update);
  }, []);
  return count;
}

function Matrix({ nodes, days }: { nodes: readonly SiteNode[]; days: readonly string[] }): VNode {
  return (
    <table class="matrix">
      <thead>
        <tr>
          <th>Table</th>
          <th class="state">State</th>
          {days.map((day) => (
            <th key={day} class="date" title={day}>
              {Number(day.slice(8))}
            </th>
          ))}
          <td class="rest" />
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
                  <DayCell day={day} spans={node.days} />
                </td>
              ))}
            <td class="rest muted" colSpan={node.days.length > 0 ? 1 : days.length + 1}>
              {node.days.length === 0 && node.state && <StateBadge state={node.state} />}
              {node.days.length === 0 && days.length > 0 && <span>not by day</span>}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
