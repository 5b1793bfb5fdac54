import type { VNode } from 'preact';
import type { SiteRun, SiteStep } from '../../data.ts';
import { STATUS_NAMES, Swatch } from '../badges.tsx';
import { useCatalog } from '../catalog.ts';
import { duration } from '../format.ts';
import { nodeHref } from '../route.ts';

export function LayerLegend({ steps }: { steps: readonly SiteStep[] }): VNode {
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

export function Timeline({ run, steps }: { run: SiteRun; steps: readonly SiteStep[] }): VNode {
  const { nodes, colorOf } = useCatalog();
  const span = Math.max(run.seconds, 0.001);
  const share = (seconds: number): string => `${(seconds / span) * 100}%`;
  const workers = [...new Set(steps.map(({ worker }) => worker))].sort((a, b) => a - b);
  const drawBar = (step: SiteStep, index: number): VNode => {
    const node = nodes.get(step.node ?? '');
    const result = step.reason ?? STATUS_NAMES[step.status];
    const title = [step.label, step.day, result, duration(step.seconds)].filter(Boolean).join(' · ');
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
