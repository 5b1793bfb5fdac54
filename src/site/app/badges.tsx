import type { VNode } from 'preact';
import type { BuildState, SiteColumn, SiteNode, StepStatus } from '../data.ts';
import { useCatalog } from './catalog.ts';
import { Icon } from './icon.tsx';
import { nodeHref } from './route.ts';

export const STATE_NAMES: Readonly<Record<BuildState, string>> = {
  built: 'built',
  older: 'older code',
  stale: 'stale',
  failed: 'failed',
  missing: 'missing',
};

export const STATUS_NAMES: Readonly<Record<StepStatus, string>> = {
  success: 'built',
  pass: 'passed',
  warn: 'warned',
  fail: 'failed',
  error: 'error',
  skipped: 'skipped',
};

export function StateBadge({ state }: { state: BuildState }): VNode {
  return <span class={`badge is-${state}`}>{STATE_NAMES[state]}</span>;
}

export function StatusBadge({ status }: { status: StepStatus }): VNode {
  return <span class={`badge is-${status}`}>{STATUS_NAMES[status]}</span>;
}

export function PrivacyBadge({ privacy }: Pick<SiteColumn, 'privacy'>): VNode | null {
  if (!privacy) return null;
  return (
    <span class={`badge is-${privacy}`}>
      <Icon name={privacy} />
      {privacy}
    </span>
  );
}

/** Shown only where a node needs attention. */
export function StateMark({ state }: Pick<SiteNode, 'state'>): VNode | null {
  if (state !== 'failed' && state !== 'stale') return null;
  return <span class={`day small is-${state}`} role="img" aria-label={state} title={state} />;
}

export function StateLegend(): VNode {
  return (
    <ul class="legend">
      {Object.entries(STATE_NAMES).map(([state, name]) => (
        <li key={state}>
          <span class={`day small is-${state}`} />
          {name}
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
