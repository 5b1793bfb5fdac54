import { addDays, dayInZone, type Day } from '../../calendar/day.ts';
import type { SourceNode } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import type { Reading } from '../reading.ts';
import { baseType, quoteRemote, type RemoteColumn } from './columns.ts';
import { locateQuietly } from './server.ts';

const MINUTE_MS = 60_000;
const DAY_MINUTES = 1440;

/** In MySQL's SQL, the condition on the day's rows, given the columns that say when a row was created or updated. */
export function dayFilter(reading: Reading<SourceNode>, times: readonly RemoteColumn[]): string {
  const { day, isFirstDay } = reading;
  const ranges = times.map((column) => {
    const name = quoteRemote(column.name);
    const beforeEnd = `${name} < '${startOf(addDays(day, 1), column, reading)}'`;
    return isFirstDay ? beforeEnd : `(${name} >= '${startOf(day, column, reading)}' and ${beforeEnd})`;
  });
  // No later day would take a row that has no time.
  if (isFirstDay) ranges.push(`(${times.map(({ name }) => `${quoteRemote(name)} is null`).join(' and ')})`);
  return ranges.join(' or ');
}

/** The first moment of the day, as the column spells it in a session whose zone is UTC. */
function startOf(day: Day, column: RemoteColumn, { node, project }: Reading<SourceNode>): string {
  const { datetime_zone: zone, created_at } = node.table.settings;
  const type = baseType(column);
  if (type === 'date' || (type === 'datetime' && zone === undefined)) return day;
  if (type === 'timestamp') return clockIn('UTC', firstMoment(day, project.timezone));
  if (type === 'datetime' && zone !== undefined) return clockIn(zone, firstMoment(day, project.timezone));
  throw new WhError({
    code: 'mysql-not-a-time',
    message: `The column "${column.name}" is ${column.type}, so it can't say which day a row belongs to.`,
    hint: 'Use a DATE, DATETIME or TIMESTAMP column, or load from a view on the server that converts this one.',
    location: locateQuietly(
      node,
      column.name.toLowerCase() === created_at?.toLowerCase() ? 'created_at' : 'updated_at',
    ),
  });
}

/** Found by halving, because where clocks change at midnight a day may start at one o'clock. */
function firstMoment(day: Day, timeZone: string): Date {
  const at = (minutes: number): Date => new Date(Date.parse(day) + minutes * MINUTE_MS);
  let [before, within] = [-DAY_MINUTES, DAY_MINUTES];
  while (within - before > 1) {
    const middle = Math.floor((before + within) / 2);
    if (dayInZone(at(middle), timeZone) < day) before = middle;
    else within = middle;
  }
  return at(within);
}

function clockIn(timeZone: string, moment: Date): string {
  const time = moment.toLocaleTimeString('en-GB', { timeZone, hourCycle: 'h23' });
  return `${dayInZone(moment, timeZone)} ${time}`;
}
