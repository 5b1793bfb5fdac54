import { type MacroCase, table } from './case.ts';

const students = table(
  'facts',
  ['class', 'sex', 'score'],
  [
    [3, '男', 45],
    [3, '女', 55],
    [2, '女', 74],
    [3, '男', 90],
    [1, '男', 80],
    [2, '女', 92],
    [1, '女', 95],
    [1, '男', 95],
    [3, '女', 99],
    [3, '男', 99],
  ],
);
const staff = table(
  'facts',
  ['sex', 'dept_name', 'addr'],
  [
    ['male', 'sale', 'beijing'],
    ['female', 'sale', 'shanghai'],
    ['male', 'sale', 'beijing'],
    ['male', 'product', 'shanghai'],
  ],
);
const sales = table(
  'facts',
  ['year', 'month', 'day', 'amount'],
  [
    [2020, '12', '31', 56],
    [2020, '12', '31', 89],
    [2021, '01', '01', 78],
    [2021, '01', '01', 67],
    [2021, '01', '02', 56],
  ],
);

/** Selects the columns, the measure, the modern grouping id and the legacy one. */
function totals(facts: string, columns: readonly string[], measure: string, groups: string): string {
  return `{% set columns = ${JSON.stringify(columns)} %}
    with ${facts}
    select ${columns.join(', ')}, ${measure}, {{ grouping_id(columns) }}, {{ grouping_id(columns, legacy=true) }}
    from facts group by {{ ${groups} }}`;
}

const staffColumns = ['dept_name', 'addr', 'sex'];

const staffInThreeSets = [
  [null, null, 'female', 1, 6, 4],
  [null, null, 'male', 3, 6, 4],
  [null, 'beijing', 'male', 2, 4, 6],
  [null, 'shanghai', 'female', 1, 4, 6],
  [null, 'shanghai', 'male', 1, 4, 6],
  ['product', null, 'male', 1, 2, 5],
  ['sale', null, 'female', 1, 2, 5],
  ['sale', null, 'male', 2, 2, 5],
];

export const groupingCases: readonly MacroCase[] = [
  {
    name: 'grouping sets of two columns',
    sql: totals(
      students,
      ['class', 'sex'],
      'cast(avg(score) as decimal(4, 1))',
      "grouping_sets(['class', 'sex', columns])",
    ),
    rows: [
      [1, null, '90.0', 1, 1],
      [2, null, '83.0', 1, 1],
      [3, null, '77.6', 1, 1],
      [null, '女', '83.0', 2, 2],
      [null, '男', '81.8', 2, 2],
      [1, '女', '95.0', 0, 3],
      [1, '男', '87.5', 0, 3],
      [2, '女', '83.0', 0, 3],
      [3, '女', '77.0', 0, 3],
      [3, '男', '78.0', 0, 3],
    ],
  },
  {
    name: 'grouping ids follow the order asked for, not that of the sets',
    sql: totals(staff, staffColumns, 'count(*)', "grouping_sets([['sex'], ['dept_name', 'sex'], ['addr', 'sex']])"),
    rows: staffInThreeSets,
  },
  {
    name: 'cube',
    sql: totals(staff, staffColumns, 'count(*)', 'cube(columns)'),
    rows: [
      ...staffInThreeSets,
      [null, null, null, 4, 7, 0],
      [null, 'beijing', null, 2, 5, 2],
      [null, 'shanghai', null, 2, 5, 2],
      ['product', null, null, 1, 3, 1],
      ['product', 'shanghai', null, 1, 1, 3],
      ['product', 'shanghai', 'male', 1, 0, 7],
      ['sale', null, null, 3, 3, 1],
      ['sale', 'beijing', null, 2, 1, 3],
      ['sale', 'beijing', 'male', 2, 0, 7],
      ['sale', 'shanghai', null, 1, 1, 3],
      ['sale', 'shanghai', 'female', 1, 0, 7],
    ],
  },
  {
    name: 'rollup',
    sql: totals(sales, ['year', 'month', 'day'], 'sum(amount)', 'rollup(columns)'),
    rows: [
      [null, null, null, 346, 7, 0],
      [2020, null, null, 145, 3, 1],
      [2020, '12', null, 145, 1, 3],
      [2020, '12', '31', 145, 0, 7],
      [2021, null, null, 201, 3, 1],
      [2021, '01', null, 201, 1, 3],
      [2021, '01', '01', 145, 0, 7],
      [2021, '01', '02', 56, 0, 7],
    ],
  },
  {
    name: 'a grouping id tells a NULL in the data from a total',
    sql: totals(table('facts', ['kind'], [['a'], [null]]), ['kind'], 'count(*)', 'grouping_sets([columns, []])'),
    rows: [
      ['a', 1, 0, 1],
      [null, 1, 0, 1],
      [null, 2, 1, 0],
    ],
  },
];
