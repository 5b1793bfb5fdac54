import type { VNode } from 'preact';
import type { SiteRun, SiteStep } from '../data.ts';
import { STATUS_NAMES, StatusBadge, Swatch } from './badges.tsx';
import { useCatalog } from './catalog.ts';
import { duration, moment, plural } from './format.ts';
import { nodeHref } from './route.ts';
import { Section, TableHead } from './section.tsx';
import { Tiles } from './tiles.tsx';

const MOST_PROBLEMS = 200;
const SLOWEST = 12;

export function RunPage(): VNode {
  const run = useCatalog().data.lastRun;
  if (!run) return <p class="empty">No run is recorded for this target. After wh run, its timeline is here.</p>;
  const { success = 0, pass = 0, warn = 0, fail = 0, error = 0, skipped = 0 } = run.counts;
  const total = success + pass + warn + fail + error + skipped;
  const ran = run.steps.filter(({ status }) => status !== 'skipped');
  const problems = ran.filter(({ status }) => status !== 'success' && status !== 'pass');
  return (
    <article class="page">
      <h1>Last run</h1>
      <p class="muted">
        <code>wh {run.command}</code> on {moment(run.startedAt)}
      </p>
      <Tiles
        tiles={[
          { name: 'time', value: duration(run.seconds) },
          { name: 'built', value: success, tone: 'success' },
          { name: 'tests passed', value: pass, tone: 'pass' },
          { name: 'warned', value: warn, tone: 'warn' },
          { name: 'failed', value: fail + error, tone: 'fail' },
          { name: 'skipped', value: skipped },
        ]}
      />
      <Section
        title="Timeline"
        note={
          total > run.steps.length
            ? `the longest ${run.steps.length} of ${plural(total, 'step')}`
            : plural(total, 'step')
        }
        tools={<LayerLegend steps={ran} />}
      >
        <Timeline run={run} steps={ran} />
      </Section>
      {problems.length > 0 && <Steps title="Failures and warnings" steps={problems.slice(0, MOST_PROBLEMS)} />}
      <Steps title="Slowest steps" steps={ran.toSorted((a, b) => b.seconds - a.seconds).slice(0, SLOWEST)} />
    </article>
  );
}

function LayerLegend({ steps }: { steps: readonly SiteStep[] }): VNode {
  const { layers, nodes } = useCatalog();
  const used = new Set(steps.map((step) => nodes.get(step.node ?? '')?.layer));
  return (
    <ul class="legend">
      {layers
        .filter(({ name }) => used.has(name))
        .map(({ name, color }) => (
          <li key={name}>
            <Swatch color={color} />
            {name}
          </li>
        ))}
    </ul>
  );
}

function Timeline({ run, steps }: { run: SiteRun; steps: readonly SiteStep[] }): VNode {
  const { nodes, colorOf } = useCatalog();
  const span = Math.max(run.seconds, 0.001);
  const share = (seconds: number): string => `${(seconds / span) * 100}%`;
  const workers = [...new Set(steps.map(({ worker }) => worker))].sort((a, b) => a - b);
  const drawBar = (step: SiteStep, index: number): VNode => {
    const node = nodes.get(step.node ?? '');
    const title = [step.label, step.day, STATUS_NAMES[step.status], duration(step.seconds)].filter(Boolean).join(' · ');
    const style = { left: share(step.start), width: share(step.seconds), '--tone': node && colorOf(node) };
    return (
      <a
        key={index}
        class={`bar is-${step.status}`}
        href={node && nodeHref(node.id)}
        tabIndex={-1}
        {...{ title, style }}
      >
        {step.seconds / span > 0.06 && <span class="clipped">{step.label}</span>}
      </a>
    );
  };
  return (
    <div class="timeline">
      <div class="axis">
        {ticks(span).map((seconds) => (
          <span key={seconds} style={{ left: share(seconds) }}>
            {seconds === 0 ? 0 : duration(seconds)}
          </span>
        ))}
      </div>
      {workers.map((worker) => (
        <div key={worker} class="lane">
          <span class="muted">Worker {worker}</span>
          <div>{steps.filter((step) => step.worker === worker).map(drawBar)}</div>
        </div>
      ))}
    </div>
  );
}

const TICK_STEPS = [0.001, 0.005, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 14_400];

function ticks(span: number): number[] {
  const step = TICK_STEPS.find((seconds) => span / seconds <= 8) ?? span / 8;
  return Array.from({ length: Math.ceil((span * 0.95) / step) }, (_, index) => index * step);
}

function Steps({ title, steps }: { title: string; steps: readonly SiteStep[] }): VNode {
  return (
    <Section title={title}>
      <table>
        <TableHead names={['Step', 'Day', 'Result', 'Time']} />
        <tbody>
          {steps.map(({ label, node, day, status, rows, failures, place, seconds }, index) => (
            <tr key={index}>
              <th scope="row">{node === undefined ? label : <a href={nodeHref(node)}>{label}</a>}</th>
              <td class="nowrap">{day}</td>
              <td>
                <StatusBadge status={status} />{' '}
                <span class="muted">
                  {place ?? (failures ? plural(failures, 'row') : rows !== undefined && plural(rows, 'row'))}
                </span>
              </td>
              <td class="nowrap">{duration(seconds)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Section>
  );
}
