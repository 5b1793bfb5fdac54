import { parseDay } from '../../calendar/day.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import type { EventTime } from '../../ledger/facts.ts';
import type { NodeConfig } from '../../project/config.ts';

type BatchSize = NonNullable<NodeConfig['batch_size']>;

/** One batch: from `start` up to, but without, `end`. */
export interface BatchWindow {
  /** As in `20240301`, or `20240301T08` for an hour. */
  readonly id: string;
  readonly start: Date;
  readonly end: Date;
}

interface Extent {
  readonly size: BatchSize;
  /** Without it, the span is the batch that `end` falls into and `lookback` batches before that. */
  readonly start: Date | undefined;
  readonly end: Date;
  readonly lookback: number;
}

/** How many of a time's fields, from the year on, are the same throughout a batch. */
const FIELDS: Record<BatchSize, number> = { year: 1, month: 2, day: 3, hour: 4 };
const ID_LENGTHS: Record<BatchSize, number> = { year: 4, month: 6, day: 8, hour: 11 };

/** The whole batches that cover the span, in UTC. */
export function batchWindowsOf({ size, start, end, lookback }: Extent): BatchWindow[] {
  const first = start ? boundary(start, size, 0) : boundary(new Date(end.getTime() - 1), size, -lookback);
  const windows: BatchWindow[] = [];
  let from = first;
  do {
    const id = from.toISOString().replaceAll('-', '').slice(0, ID_LENGTHS[size]);
    const window = { id, start: from, end: boundary(from, size, 1) };
    windows.push(window);
    from = window.end;
  } while (from < end);
  return windows;
}

/** The start of the batch `offset` batches after the one that holds `time`. */
function boundary(time: Date, size: BatchSize, offset: number): Date {
  const fields = [time.getUTCFullYear(), time.getUTCMonth(), time.getUTCDate(), time.getUTCHours()];
  const kept = fields
    .slice(0, FIELDS[size])
    .map((field, index) => (index === FIELDS[size] - 1 ? field + offset : field));
  const [year = 0, month = 0, day = 1, hour = 0] = kept;
  return new Date(Date.UTC(year, month, day, hour));
}

/** Reads a day or a time as UTC. `what` names where it was written. */
export function parseEventTime(text: string, what: string): Date {
  const [, written = '', clock = '00:00'] = /^([\d-]+)(?:[T ]([\d:.]+)(?:Z|[+-][\d:]+)?)?$/.exec(text.trim()) ?? [];
  const day = parseDay(written);
  const time = new Date(`${day}T${clock}Z`);
  if (day !== undefined && !Number.isNaN(time.getTime())) return time;
  throw new WhError({
    code: 'bad-event-time',
    message: `${what} is "${text}", which isn't a day or a time.`,
    hint: 'Write 2024-03-01, or "2024-03-01 08:00:00".',
  });
}

/** What the two flags say. It refuses half a span, or one that runs backwards. */
export function eventTimeOf(start: string | undefined, end: string | undefined): EventTime | undefined {
  if (start === undefined && end === undefined) return undefined;
  if (start === undefined || end === undefined) {
    throw new WhError({
      code: 'bad-event-time',
      message: '--event-time-start and --event-time-end go together.',
      hint: 'Give both, or neither.',
    });
  }
  if (parseEventTime(start, '--event-time-start') < parseEventTime(end, '--event-time-end')) return { start, end };
  throw new WhError({
    code: 'bad-event-time',
    message: `--event-time-start (${start}) isn't before --event-time-end (${end}).`,
    hint: 'The end is not included, so one day is 2024-03-01 to 2024-03-02.',
  });
}

/** SQL that holds for the rows whose `eventTime` is in the window. */
export function isInWindow(window: BatchWindow, eventTime: string): string {
  const literal = (time: Date): string => `'${time.toISOString().slice(0, 19).replace('T', ' ')}+00:00'`;
  return `${eventTime} >= ${literal(window.start)} and ${eventTime} < ${literal(window.end)}`;
}
