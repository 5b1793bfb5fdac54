import type { VNode } from 'preact';
import type { SiteStep } from '../../data.ts';
import { StatusBadge } from '../badges.tsx';
import { useCatalog } from '../catalog.ts';
import { duration, moment, plural } from '../format.ts';
import { useFirst } from '../more.tsx';
import { nodeHref } from '../route.ts';
import { Section, TableHead } from '../section.tsx';
import { Tiles } from '../tiles.tsx';
import { LayerLegend, Timeline } from './timeline.tsx';

const STEPS_AT_ONCE = 100;
const SLOWEST = 12;

export function RunPage(): VNode {
  const run = useCatalog().data.lastRun;
  if (!run) return <p class="empty">No run is recorded for this target. After wh run, its timeline is here.</p>;
  const { built, failed, skipped, tests } = run.totals;
  const withStatus = (...statuses: SiteStep['status'][]): SiteStep[] =>
    run.steps.filter(({ status }) => statuses.includes(status));
  const ran = run.steps.filter(({ status }) => status !== 'skipped');
  const total = built + failed + tests.passed + tests.warned + tests.failed;
  return (
    <article class="page">
      <div class="title">
        <h1>Last run</h1>
        <span class={`badge is-${run.ending}`}>{run.ending}</span>
      </div>
      <p class="muted">
        <code>wh {run.command}</code> on {moment(run.startedAt)}, in {duration(run.seconds)}
      </p>
      <Tiles
        tiles={[
          { name: 'built', value: built, tone: 'success' },
          { name: 'failed', value: failed, tone: 'fail' },
          { name: 'skipped', value: skipped },
          { name: 'tests passed', value: tests.passed, tone: 'pass' },
          { name: 'tests warned', value: tests.warned, tone: 'warn' },
          { name: 'tests failed', value: tests.failed, tone: 'fail' },
        ]}
      />
      <Steps
        title="Failures and warnings"
        steps={[...withStatus('error', 'fail'), ...withStatus('warn')]}
        total={failed + tests.failed + tests.warned}
      />
      <Steps title="Skipped" steps={withStatus('skipped')} total={skipped} />
      {ran.length > 0 && (
        <Section
          title="Timeline"
          note={total > ran.length && `the longest ${ran.length} of ${plural(total, 'build')} and tests`}
          tools={<LayerLegend steps={ran} />}
        >
          <Timeline run={run} steps={ran} />
        </Section>
      )}
      <Steps title="Slowest steps" steps={ran.toSorted((a, b) => b.seconds - a.seconds).slice(0, SLOWEST)} />
    </article>
  );
}

/** `total` counts those that a very long run didn't keep, too. */
function Steps({ title, steps, total }: { title: string; steps: readonly SiteStep[]; total?: number }): VNode | null {
  const [rows, more] = useFirst(title, steps, STEPS_AT_ONCE);
  if (steps.length === 0) return null;
  const note = total !== undefined && (total > steps.length ? `the first ${steps.length} of ${total}` : steps.length);
  return (
    <Section title={title} note={note}>
      <table class="stacks steps">
        <TableHead names={['Step', 'Day', 'Result', 'Time']} />
        <tbody>
          {rows.map(({ label, node, day, status, rows: written, failures, reason, seconds }, index) => (
            <tr key={index}>
              <th scope="row">{node === undefined ? label : <a href={nodeHref(node)}>{label}</a>}</th>
              <td class="nowrap">{day}</td>
              <td class="wide">
                <StatusBadge status={status} />{' '}
                {reason ?? (
                  <span class="muted">
                    {failures ? plural(failures, 'row') : written !== undefined && plural(written, 'row')}
                  </span>
                )}
              </td>
              <td class="nowrap muted">{status !== 'skipped' && duration(seconds)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </Section>
  );
}
