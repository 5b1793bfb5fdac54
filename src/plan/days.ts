import { addDays, type Day, dayInZone, daysFromTo } from '../calendar/day.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import type { Project } from '../project/project.ts';

/** Far past any backfill, and well short of what a mistyped year asks for. */
const MOST_DAYS = 36_600;

/** What `--date`, `--from` and `--to` say. With neither end, the run is a plain one. */
export interface DayRange {
  readonly from?: Day | undefined;
  readonly to?: Day | undefined;
}

export interface RunDays {
  /** In order. */
  readonly days: readonly Day[];
  /** Whether the user named them. */
  readonly named: boolean;
  /** Of the project: the day on which `is_first_day()` holds. */
  readonly first: Day;
  /** Of the run: what `run_date` is for a node that is built only once. */
  readonly last: Day;
  /** Of the project: the day from which a change of code applies. */
  readonly end: Day;
  readonly today: Day;
}

export function endDayOf({ endDate, timezone }: Project, now: Date): Day {
  return endDate ?? addDays(dayInZone(now, timezone), -1);
}

/** The day for a command that renders one day without looking at the warehouse. */
export function renderDay(project: Project, now: Date, date?: Day): { day: Day; isFirstDay: boolean } {
  const day = date ?? endDayOf(project, now);
  return { day, isFirstDay: day === project.startDate };
}

/** `published` are the days that any node has, and `unfinished` those that failed or were skipped. */
export function runDaysOf(
  project: Project,
  now: Date,
  range: DayRange,
  published: ReadonlySet<Day>,
  unfinished: ReadonlySet<Day>,
): RunDays {
  const { startDate } = project;
  const end = endDayOf(project, now);
  const known = [...published].sort();
  // Without start_date, a day becomes the project's by being tried. One outside the others was probably mistyped.
  const isOwed = (day: Day): boolean => startDate === undefined && day >= (known[0] ?? day) && day <= end;
  const built = [...known, ...[...unfinished].filter(isOwed)].sort();
  const named = range.from !== undefined || range.to !== undefined;
  const to = range.to ?? end;
  const from = range.from ?? startDate ?? earliest(built[0], to);
  // Moving start_date forward must not make a later day load everything again.
  const first = earliest(built[0], startDate ?? from);
  if (named) checkRange(from, to, first);
  refuseTooMany(from, to);
  const days = named || startDate !== undefined ? daysFromTo(from, to) : [...new Set([...built, end])].sort();
  return { days, named, first, last: days.at(-1) ?? to, end, today: dayInZone(now, project.timezone) };
}

function earliest(day: Day | undefined, other: Day): Day {
  return day !== undefined && day < other ? day : other;
}

function checkRange(from: Day, to: Day, first: Day): void {
  if (from > to)
    throw new WhError({
      code: 'bad-days',
      message: `The first day, ${from}, is after the last, ${to}.`,
      hint: 'Check --from and --to.',
    });
  if (from >= first) return;
  throw new WhError({
    code: 'bad-days',
    message: `${from} is before the project's first day, ${first}.`,
    hint: 'Move start_date back to build earlier days.',
  });
}

function refuseTooMany(from: Day, to: Day): void {
  if (Date.parse(to) - Date.parse(from) < MOST_DAYS * 86_400_000) return;
  throw new WhError({
    code: 'bad-days',
    message: `From ${from} to ${to} is more than the ${MOST_DAYS} days that a run can cover.`,
    hint: 'Check start_date, end_date, --from and --to.',
  });
}
