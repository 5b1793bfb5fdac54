import type { VNode } from 'preact';
import { type DaySpan, OWN_DAY } from '../../data.ts';
import { toneOf } from '../badges.tsx';

export function DayCell({ day, spans, text }: { day: string; spans: readonly DaySpan[]; text?: number }): VNode {
  const span = spans.find(({ from, to }) => from <= day && day <= to);
  if (!span) return <span class="day">{text}</span>;
  const label = `${day}: ${span.state}`;
  const title = span.reason === undefined ? label : `${label} (${span.reason.replaceAll(OWN_DAY, day)})`;
  return (
    <span class={`day ${toneOf(span.state)}`} role="img" aria-label={label} title={title}>
      {text}
    </span>
  );
}
