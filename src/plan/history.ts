import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { ALL_DAYS, type DaySet, intersection, overlap, without } from '../calendar/day-set.ts';
import { daysRead } from '../calendar/window.ts';
import { type Entry, type Read, type TableKey, WHOLE } from '../ledger/facts.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { oldestVersion } from '../materialize/past/read.ts';
import { whyIrreplaceable } from './publication.ts';

/**
 * Why these days of a table couldn't be built again once it is dropped. Only the ledger is asked, since the table may
 * have no node any more.
 */
export function whyUnrebuildable(ledger: Ledger, table: TableKey, root: string, among = ALL_DAYS): string | undefined {
  const { record, built, files, expired } = ledger.of(table);
  const days = without(among, expired.days);
  if (record?.past) return 'it has kept the past of its input';
  const gone = files
    .touching(days)
    .flatMap(({ value }) => value.filter(({ path }) => !existsSync(resolve(root, path))));
  if (record?.layout && gone[0]) return `${gone[0].path} is gone`;
  for (const { value: entry, ...span } of built.touching(days)) {
    const why =
      span.from === WHOLE
        ? (entry.irreplaceable ?? (entry.saw && whyIrreplaceable(ledger, entry)))
        : record?.node.startsWith('source.') && files.touching([span]).length === 0
          ? 'its days were extracted from a database'
          : whyDaysAreHistory(ledger, table, entry, intersection([span], days));
    if (why) return why;
  }
  return undefined;
}

function whyDaysAreHistory(ledger: Ledger, table: TableKey, entry: Entry, days: DaySet): string | undefined {
  const lost = entry.reads.find((read) => read.table !== table && !stillHas(ledger, read, days));
  return whyIrreplaceable(ledger, entry) ?? (lost && `${lost.table} no longer has what it was built from`);
}

function stillHas(ledger: Ledger, { table, window, isVersion }: Read, days: DaySet): boolean {
  const { record, built, versions, expired } = ledger.of(table);
  if (!record) return false;
  if (isVersion) return versions.touching(days).every(({ value }) => value >= oldestVersion(record));
  const read = window ? daysRead(window, days) : [];
  return !overlap(read, expired.days) && without(intersection(read, days), built.days).length === 0;
}
