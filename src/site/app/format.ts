import { daysBetween } from '../../calendar/day.ts';
import type { Span } from '../data.ts';

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export function duration(seconds: number): string {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 60) return `${Number(seconds.toFixed(1))} s`;
  const whole = Math.round(seconds);
  const minutes = Math.floor(whole / 60);
  return minutes < 60 ? `${minutes} min ${whole % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** In the reader's zone. */
export function moment(iso: string): string {
  return new Date(iso).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
}

/** A business day is a date without a zone, so it must not shift to the reader's. */
export function monthName(day: string): string {
  return new Date(day).toLocaleString('en', { month: 'long', year: 'numeric', timeZone: 'UTC' });
}

const SPANS_NAMED = 4;

/** Of many, it names the latest. */
export function describeSpans(spans: readonly Span[]): string {
  const named = spans.slice(-SPANS_NAMED).map(({ from, to }) => (from === to ? to : `${from} to ${to}`));
  const earlier = spans.slice(0, -SPANS_NAMED).reduce((sum, { from, to }) => sum + daysBetween(from, to) + 1, 0);
  return named.join(', ') + (earlier > 0 ? `, and ${plural(earlier, 'earlier day')}` : '');
}
