import type { VNode } from 'preact';
import { SHOWN_STATES } from '../../inspect/shown-states.ts';
import type { BuildState, DaySpan, SiteColumn, SiteNode, StepStatus } from '../data.ts';
import { useCatalog } from './catalog.ts';
import { Icon } from './icon.tsx';
import { nodeHref } from './route.ts';

/** Whether a plain run would build it. */
export function isDue(state: BuildState | undefined): boolean {
  return state === 'missing' || state === 'stale' || state === 'failed';
}

/** The class that gives a state its colour. */
export function toneOf(state: BuildState | StepStatus): string {
  return `is-${state.replace(' ', '-')}`;
}

export const STATUS_NAMES: Readonly<Record<StepStatus, string>> = {
  success: 'built',
  pass: 'passed',
  warn: 'warned',
  fail: 'failed',
  error: 'failed',
  skipped: 'skipped',
};

export function StateBadge({ state }: { state: BuildState }): VNode {
  return <span class={`badge ${toneOf(state)}`}>{state}</span>;
}

export function StatusBadge({ status }: { status: StepStatus }): VNode {
  return <span class={`badge is-${status}`}>{STATUS_NAMES[status]}</span>;
}

export function PrivacyBadge({
  privacy,
  text,
}: Pick<SiteColumn, 'privacy'> & { text?: string | undefined }): VNode | null {
  if (!privacy) return null;
  return (
    <span class={`badge is-${privacy}`}>
      <Icon name={privacy} />
      {text ?? privacy}
    </span>
  );
}

/** Shown only where a node needs attention. */
export function StateMark({ state }: Pick<SiteNode, 'state'>): VNode | null {
  if (state !== 'failed' && state !== 'stale') return null;
  return <span class={`day small is-${state}`} role="img" aria-label={state} title={state} />;
}

export function StateLegend({ spans }: { spans: readonly DaySpan[] }): VNode {
  const shown = new Set(spans.map(({ state }) => state));
  return (
    <ul class="legend">
      {SHOWN_STATES.filter((state) => shown.has(state)).map((state) => (
        <li key={state}>
          <span class={`day small ${toneOf(state)}`} />
          {state}
        </li>
      ))}
    </ul>
  );
}

export function Swatch({ color }: { color: string }): VNode {
  return <span class="swatch" style={{ '--tone': color }} />;
}

export function NodeLink({ id }: { id: string }): VNode | null {
  const { nodes, colorOf } = useCatalog();
  const node = nodes.get(id);
  if (!node) return null;
  return (
    <a class="node-link" href={nodeHref(id)} title={node.label}>
      <Swatch color={colorOf(node)} />
      <span class="clipped">{node.label}</span>
    </a>
  );
}

export function NodeLinks({ nodes }: { nodes: readonly SiteNode[] }): VNode {
  return (
    <span class="node-links">
      {nodes.map(({ id }) => (
        <NodeLink key={id} id={id} />
      ))}
    </span>
  );
}
