import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { DayMap } from '../../src/calendar/day-map.ts';
import { between, intersection, listDays, only, union, without } from '../../src/calendar/day-set.ts';
import { EARLIER_DAYS, SAME_DAY, UP_TO_THE_DAY } from '../../src/calendar/window.ts';
import { WHOLE } from '../../src/ledger/facts.ts';
import { Ledger, NO_HISTORY } from '../../src/ledger/ledger.ts';
import { firstDayToSee } from '../../src/plan/versions.ts';
import { daysDue, stateOf } from '../../src/plan/staleness.ts';
import { day } from '../promise/shop.ts';

const WEEK = between(day(1), day(7));
const numbers = (days) => listDays(days).map((each) => Number(each.slice(-2)));
const built = (table: string, days, entry = {}) =>
  ({ table, fact: 'built', days, value: { code: 'c', reads: [], ...entry } }) as const;
const newRows = (table: string, changed, more = {}) => ({ table, changed, reason: 'new', corrects: true, ...more });

function ledgerOf(...changes) {
  const ledger = new Ledger(undefined);
  ledger.apply(changes);
  return ledger;
}

const standing = (ledger: Ledger, table = 'child', more = {}) => ({
  history: ledger.of(table),
  outdated: new DayMap(),
  addsBatches: false,
  ...more,
});
const due = (ledger: Ledger, table?: string) => numbers(daysDue(standing(ledger, table), WEEK));

describe('new rows in day 3 of a table', () => {
  test.each([
    [SAME_DAY, [3]],
    [[[-2, 0]], [3, 4, 5]],
    [
      [
        [-3, -3],
        [0, 0],
      ],
      [3, 6],
    ],
    [EARLIER_DAYS, [4, 5, 6, 7]],
    [UP_TO_THE_DAY, [3, 4, 5, 6, 7]],
  ])('make stale what read them through %j', (window, expected) => {
    expect(
      due(ledgerOf(built('child', WEEK, { reads: [{ table: 'p', window }] }), newRows('p', only(day(3))))),
    ).toEqual(expected);
  });

  test('reach a day of older code that never read it only if they correct something', () => {
    const history = [
      built('child', WEEK, { code: 'old' }),
      built('child', only(day(7)), { reads: [{ table: 'p', window: SAME_DAY }] }),
    ];
    expect(
      [true, false].map((corrects) => due(ledgerOf(...history, newRows('p', only(day(3)), { corrects })))),
    ).toEqual([[3], []]);
  });

  test('pass through a table that no node builds any more', () => {
    const reading = (table: string) => ({ reads: [{ table, window: SAME_DAY }] });
    const retired = { table: 'old', record: { retired: true } };
    expect(
      due(
        ledgerOf(
          retired,
          built('old', WEEK, reading('p')),
          built('child', WEEK, reading('old')),
          newRows('p', only(day(3))),
        ),
      ),
    ).toEqual([3]);
  });

  test.each([
    [2, undefined],
    [5, day(3)],
  ])('are a correction to an undated table that has taken in day %i: %s', (last, corrected) => {
    const ledger = ledgerOf(
      built('child', only(WHOLE), { day: day(last), reads: [{ table: 'p' }] }),
      newRows('p', only(day(3))),
    );
    expect(ledger.of('child').marks.get(WHOLE)).toEqual({ state: 'stale', reason: 'new', corrected });
  });
});

test.each([
  [{ onlyPicks: true }, SAME_DAY, [2, 4], []],
  [{}, UP_TO_THE_DAY, [4, 5, 6, 7], [2, 3]],
])(
  'a corrected row of day 2 and a late one of day 4 in an undated source, read with %j',
  (how, window, stale, older) => {
    const reads = [{ table: 'p', window: SAME_DAY, picks: [{ columns: 'd', day: 'd', window }], ...how }];
    const ledger = ledgerOf(built('child', WEEK, { reads }), {
      table: 'p',
      day: 'd',
      late: only(day(4)),
      corrected: only(day(2)),
      reason: 'new',
    });
    expect([due(ledger), numbers(ledger.of('child').marks.daysWhere(({ state }) => state === 'older input'))]).toEqual([
      stale,
      older,
    ]);
  },
);

test('a day is missing, failed, stale or built, and a batch that failed is due only while its cause stands', () => {
  const failed = (days) => ({ table: 'child', fact: 'unfinished', days, value: { how: 'failed' } });
  const ledger = ledgerOf(built('child', between(day(1), day(3))), failed(between(day(3), day(4))));
  const outdated = new DayMap().with(only(day(2)), { cause: 'code', reason: 'edited' });
  const states = (more) =>
    [1, 2, 3, 4, 5].map((n) => stateOf(standing(ledger, 'child', { outdated, ...more }), day(n)).state);
  expect(states({})).toEqual(['built', 'stale', 'failed', 'failed', 'missing']);
  expect(states({ addsBatches: true })[2]).toBe('built');
});

test.each([
  ['a new night', 3, undefined, 4, 4, 4],
  ['the same night again', 3, undefined, 3, 3, 3],
  ['nights that were missed', 2, undefined, 5, 5, 3],
  ['the night after one that failed', 2, 3, 4, 4, 4],
  ["a scheduler's second try", 2, 3, 3, 9, 3],
  ['a rerun of an old day', 3, undefined, 1, 9, 4],
])('a new version of an undated source, in %s', (_, lastBuilt, failed, last, end, expected) => {
  const marks = failed
    ? [{ table: 'child', fact: 'unfinished', days: only(day(failed)), value: { how: 'failed' } }]
    : [];
  const history = ledgerOf(built('child', between(day(1), day(lastBuilt))), ...marks).of('child');
  expect(firstDayToSee(NO_HISTORY, [history], { last: day(last), end: day(end), today: day(20) })).toBe(day(expected));
});

test('sets and maps of days agree with plain ones, and store equal neighbours once', () => {
  const set = fc.uniqueArray(fc.integer({ min: 1, max: 12 })).map((all) => all.toSorted((a, b) => a - b));
  const daysOf = (all: number[]) => only(...all.map(day));
  const property = fc.property(set, set, (a, b) => {
    expect(numbers(intersection(daysOf(a), daysOf(b)))).toEqual(a.filter((n) => b.includes(n)));
    expect(numbers(without(daysOf(a), daysOf(b)))).toEqual(a.filter((n) => !b.includes(n)));
    const map = new DayMap().with(daysOf(a), 'a').with(daysOf(b), 'b');
    expect(map.daysWhere((value) => value === 'a')).toEqual(without(daysOf(a), daysOf(b)));
    expect(map.with(daysOf(b), 'a').stretches).toHaveLength(union(daysOf(a), daysOf(b)).length);
    expect(map.touching(daysOf(b)).map(({ value }) => value)).toEqual(daysOf(b).map(() => 'b'));
  });
  fc.assert(property, { seed: 1 });
});
