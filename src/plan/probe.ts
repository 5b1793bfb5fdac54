import { only } from '../calendar/day-set.ts';
import type { Day } from '../calendar/day.ts';
import { daysRead } from '../calendar/window.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import type { Session } from '../engine/engine.ts';
import type { Column } from '../engine/relation.ts';
import { cellToText } from '../engine/result.ts';
import type { Checksum, OutsideRead, RowPick } from '../ledger/facts.ts';
import { isAmong } from '../materialize/past/read.ts';

type ChecksumsByDay = ReadonlyMap<Day, Checksum>;

/** The few questions that planning puts to the warehouse. Each is asked once, and one that fails has no answer. */
export class Probe {
  readonly #answers = new Map<string, Promise<unknown>>();
  #last: Promise<unknown> = Promise.resolve();

  constructor(private readonly session: () => Promise<Session>) {}

  describe(from: string): Promise<readonly Column[] | undefined> {
    return this.ask(`describe ${from}`, (session) => session.describe(`select * from ${from} as probed`));
  }

  async hasRows(from: string, pick: RowPick, day: Day): Promise<boolean> {
    const sql = `select 1 from ${from} as probed where ${isAmong(pick.day, daysRead(pick.window, only(day)))} limit 1`;
    return (await this.ask(sql, async (session) => (await session.query(sql)).rows.length > 0)) ?? false;
  }

  /** Of the rows that a build of the day reads. All the days of a file come from one pass, since it has no partitions. */
  async checksum({ from, paths, pick }: OutsideRead, day: Day): Promise<Checksum | undefined> {
    const days = pick && daysRead(pick.window, only(day));
    const where = pick && days && !paths ? isAmong(pick.day, days) : 'true';
    const byDay = await this.ask(`checksum ${from} ${pick?.day} ${where}`, async (session): Promise<ChecksumsByDay> => {
      const rows = `select ${pick?.day ?? "''"} as row_day, ${session.dialect.rowHash('probed')} as row_hash from ${from} as probed where ${where}`;
      const found = await session.query(
        `select row_day, count(*), cast(sum(row_hash) as string) from (${rows}) as hashed group by row_day`,
      );
      return new Map(
        found.rows.map(([of = null, count, sum = null]) => [
          cellToText(of),
          { rows: Number(count), sum: cellToText(sum) },
        ]),
      );
    });
    if (!byDay) return undefined;
    const parts = [...byDay]
      .filter(([of]) => days?.some((span) => span.from <= of && of <= span.to) ?? true)
      .map(([, part]) => part);
    return {
      rows: parts.reduce((sum, { rows }) => sum + rows, 0),
      sum: String(parts.reduce((all, { sum }) => all + BigInt(sum), 0n)),
    };
  }

  /** A session takes one statement at a time. */
  ask<T>(key: string, question: (session: Session) => Promise<T>): Promise<T | undefined> {
    const answer =
      this.#answers.get(key) ??
      (this.#last = this.#last
        .then(async () => question(await this.session()))
        .catch((error: unknown) => {
          if (!(error instanceof WhError)) throw error;
        }));
    this.#answers.set(key, answer);
    return answer as Promise<T | undefined>;
  }
}
