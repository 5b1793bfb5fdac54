import type { VNode } from 'preact';
import type { BuildState, DaySpan } from '../data.ts';
import { STATE_NAMES } from './badges.tsx';

export function stateOn(spans: readonly DaySpan[], day: string): BuildState | undefined {
  return spans.find(({ from, to }) => from <= day && day <= to)?.state;
}

export function DayCell({ day, state, text }: { day: string; state: BuildState | undefined; text?: number }): VNode {
  if (!state) return <span class="day">{text}</span>;
  const label = `${day}: ${STATE_NAMES[state]}`;
  return (
    <span class={`day is-${state}`} role="img" aria-label={label} title={label}>
      {text}
    </span>
  );
}
