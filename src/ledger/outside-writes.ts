/**
 * The files of external models and the tables of attached databases stay as they are when the ledger goes back, as with
 * a restored backup or a run that was given up. So each write to them is also logged beside the warehouse, and a table's
 * record says which was the last that the ledger knows of.
 */
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { type DaySet, intersection, union } from '../calendar/day-set.ts';
import type { Target } from '../project/target.ts';
import type { Change } from './change.ts';
import type { TableKey } from './facts.ts';
import type { Ledger } from './ledger.ts';

interface OutsideWrite {
  readonly table: TableKey;
  readonly days: DaySet;
  readonly at: number;
}

const REASON = 'a run that this warehouse has no record of wrote it again';

/** Gives the `writtenAt` for the table's record. */
export function logOutsideWrite(target: Target, ledger: Ledger, table: TableKey, days: DaySet): number | undefined {
  const log = logOf(target);
  if (log === undefined) return undefined;
  const at = Math.max(Date.now(), (ledger.of(table).record?.writtenAt ?? 0) + 1);
  if (mkdirSync(dirname(log), { recursive: true })) writeFileSync(join(dirname(log), '.gitignore'), '*\n');
  // Starting with the line break keeps it apart from a line that a full disk cut short.
  appendFileSync(log, `\n${JSON.stringify({ table, days, at })}`);
  return at;
}

/** Makes the days of these tables stale that hold other rows than the ledger says. */
export function marksForOutsideWrites(target: Target, ledger: Ledger, tables: readonly TableKey[]): Change[] {
  const logged = tables.filter((table) => ledger.of(table).record?.writtenAt !== undefined);
  const unknown = logged.length === 0 ? [] : readLog(target).filter((write) => isUnknownTo(ledger, write));
  return logged.flatMap((table): Change[] => {
    const { record, built } = ledger.of(table);
    const writes = unknown.filter((write) => write.table === table);
    if (!record || writes.length === 0) return [];
    const days = intersection(built.days, union(writes.flatMap((write) => write.days)));
    return [
      { table, record: { ...record, writtenAt: writes.reduce((last, { at }) => Math.max(last, at), 0) } },
      { table, fact: 'marks', days, value: { state: 'stale', reason: REASON } },
    ];
  });
}

/** For tables whose files were put back as `ledger` knows them. */
export function forgetOutsideWrites(target: Target, ledger: Ledger, tables: readonly TableKey[]): void {
  const [log, all] = [logOf(target), readLog(target)];
  const kept = all.filter((write) => !tables.includes(write.table) || !isUnknownTo(ledger, write));
  if (log !== undefined && kept.length < all.length)
    writeFileSync(log, kept.map((write) => JSON.stringify(write)).join('\n'));
}

function isUnknownTo(ledger: Ledger, { table, at }: OutsideWrite): boolean {
  return at > (ledger.of(table).record?.writtenAt ?? 0);
}

function readLog(target: Target): OutsideWrite[] {
  const log = logOf(target);
  const lines = log !== undefined && existsSync(log) ? readFileSync(log, 'utf8').split('\n') : [];
  return lines.filter((line) => /"at":\d+\}$/.test(line)).map((line) => JSON.parse(line) as OutsideWrite);
}

function logOf(target: Target): string | undefined {
  if (!('path' in target) || !isAbsolute(target.path)) return undefined;
  return join(dirname(target.path), '.wh', 'writes', `${basename(target.path)}.jsonl`);
}
