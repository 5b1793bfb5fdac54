import { type MacroCase, type Row, table } from './case.ts';

const OPEN = '9999-12-31';

/** The CTE `history`, from rows of id, level, start_date and end_date. */
function history(rows: readonly Row[]): string {
  return `${table('written', ['id', 'level', 'first_day', 'last_day'], rows)},
    history as (select id, level, cast(first_day as date) as start_date, cast(last_day as date) as end_date from written)`;
}

const closed = [1, 'a', '2022-06-01', '2022-06-04'];
const current = [1, 'b', '2022-06-05', OPEN];
const unknown = [2, null, '2022-06-03', OPEN];
const versions = history([closed, current, unknown]);

/** `changes` are rows of id, level, gone and last_day. */
function merge(day: string, changes: readonly Row[], options = ''): string {
  return `with ${versions}, ${table('sent', ['id', 'level', 'gone', 'last_day'], changes)},
    changes as (select id, cast(level as string) as level, gone = 1 as gone, cast(last_day as date) as last_day from sent)
    select * from ({{ scd2_merge('history', 'changes', 'id', ['id', 'level'], day='${day}', ${options}) }}) as merged`;
}

export const historyCases: readonly MacroCase[] = [
  {
    name: 'as_of includes the last day of a version',
    sql: `with ${versions} {{ as_of('history', '2022-06-04') }}`,
    rows: [closed, unknown],
  },
  {
    name: 'as_of includes the first day of a version',
    sql: `with ${versions} {{ as_of('select * from history where id = 1', '2022-06-05') }}`,
    rows: [current],
  },
  {
    name: 'valid_on joins a time to the version of its day',
    sql: `with ${versions}, ${table('events', ['happened'], [['2022-05-31 12:00:00'], ['2022-06-04 23:59:59'], ['2022-06-05']])}
      select happened, level from events left join history as h on h.id = 1 and {{ valid_on('happened', 'h') }}`,
    rows: [
      ['2022-05-31 12:00:00', null],
      ['2022-06-04 23:59:59', 'a'],
      ['2022-06-05', 'b'],
    ],
  },
  {
    name: 'latest_rows keeps one row for each key',
    sql: `with ${table(
      'events',
      ['id', 'ts', 'seq'],
      [
        [1, 5, 1],
        [1, 5, 2],
        [1, null, 3],
        [2, null, 1],
        [2, null, 1],
        [null, 1, 9],
        [null, 2, 1],
      ],
    )}
      {{ latest_rows('events', 'id', ['ts', 'seq']) }}`,
    rows: [
      [1, 5, 2],
      [2, null, 1],
      [null, 2, 1],
    ],
  },
  {
    name: 'scd2_merge closes a changed key and opens a new one',
    sql: merge('2022-06-09', [
      [2, 'x', 0, OPEN],
      [3, 'y', 0, OPEN],
    ]),
    rows: [
      closed,
      current,
      [2, null, '2022-06-03', '2022-06-08'],
      [2, 'x', '2022-06-09', OPEN],
      [3, 'y', '2022-06-09', OPEN],
    ],
  },
  {
    name: 'scd2_merge opens nothing for an equal row',
    sql: merge('2022-06-09', [
      [1, 'b', 0, OPEN],
      [2, null, 0, OPEN],
    ]),
    rows: [closed, current, unknown],
  },
  {
    name: 'scd2_merge replaces a version of the same day',
    sql: merge('2022-06-05', [[1, 'c', 0, OPEN]]),
    rows: [closed, [1, 'c', '2022-06-05', OPEN], unknown],
  },
  {
    name: 'scd2_merge ends a deleted key',
    sql: merge(
      '2022-06-09',
      [
        [1, 'b', 1, OPEN],
        [3, 'y', 1, OPEN],
      ],
      "deleted_flag='gone'",
    ),
    rows: [closed, [1, 'b', '2022-06-05', '2022-06-08'], unknown],
  },
  {
    name: 'scd2_merge restates old days and keeps what follows',
    sql: merge(
      '2022-06-04',
      [
        [1, 'b', 0, '2022-06-04'],
        [2, 'x', 0, '2022-06-06'],
      ],
      "until='last_day'",
    ),
    rows: [
      [1, 'a', '2022-06-01', '2022-06-03'],
      [1, 'b', '2022-06-04', OPEN],
      [2, null, '2022-06-03', '2022-06-03'],
      [2, 'x', '2022-06-04', '2022-06-06'],
      [2, null, '2022-06-07', OPEN],
    ],
  },
  {
    name: 'scd2_history passes adjacent versions',
    sql: `with ${versions} {{ test_scd2_history('history', 'id') }}`,
    rows: [],
  },
  {
    name: 'scd2_history finds each kind of broken history',
    sql: `with ${history([
      closed,
      [1, 'overlap', '2022-06-04', OPEN],
      unknown,
      [2, 'open twice', '2022-06-09', OPEN],
      [3, 'backwards', '2022-06-09', '2022-06-08'],
      [4, 'endless', '2022-06-09', null],
      [5, 'before a gap', '2022-06-01', '2022-06-01'],
      [5, 'after a gap', '2022-06-09', OPEN],
    ])} select id from ({{ test_scd2_history('history', ['id']) }}) as broken`,
    rows: [[1], [2], [3], [4]],
  },
];
