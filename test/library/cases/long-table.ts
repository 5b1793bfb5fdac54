import { type MacroCase, table } from './case.ts';

const awkward = ['order', "it's", '年龄', 'a.b "c" `d` \\', 'attr_key'];
const wide = table(
  'wide',
  ['id', ...awkward],
  [
    [1, 'a=b#c=:=d', ' kept ', 30, '\t', '\u3000'],
    [2, '', '   ', null, null, "'"],
    [3, 'x', null, 0, null, null],
    [null, 'y', null, null, null, null],
  ],
);
const columns = `{% set columns = ${JSON.stringify(awkward)} %}`;
const master = table(
  'master',
  ['member', 'age'],
  [
    [2, 5],
    [2, 5],
    [3, 0],
    [4, 1],
    [null, 1],
  ],
);
const long = table(
  'facts',
  ['id', 'label', 'attr_key', 'attr_value'],
  [
    [1, 'a', 'size', 'L'],
    [2, 'a', 'size', 'S'],
    [2, 'b', 'size', 'M'],
    [2, 'b', 'tint', 'red'],
  ],
);

export const longTableCases: readonly MacroCase[] = [
  {
    name: 'unpivot keeps any name and value whole, and drops blanks',
    sql: `${columns} with ${wide} {{ long_table_unpivot('wide', 'id', columns) }}`,
    rows: [
      [1, 'order', 'a=b#c=:=d'],
      [1, "it's", ' kept '],
      [1, '年龄', '30'],
      [1, 'a.b "c" `d` \\', '\t'],
      [1, 'attr_key', '\u3000'],
      [2, 'attr_key', "'"],
      [3, 'order', 'x'],
      [3, '年龄', '0'],
      [null, 'order', 'y'],
    ],
  },
  {
    name: 'a master table filters entities and never multiplies them',
    sql: `${columns} with ${wide}, ${master}
      {{ long_table_unpivot('wide', 'id', columns, master='master', master_key='member') }}`,
    rows: [
      [2, 'attr_key', "'"],
      [3, 'order', 'x'],
      [3, '年龄', '0'],
    ],
  },
  {
    name: 'an entity can have several columns',
    sql: `with ${wide}, ${master}
      {{ long_table_unpivot('wide', ['id', '年龄'], ['order', 'id'], master='master', master_key=['member', 'age']) }}`,
    rows: [
      [3, 0, 'order', 'x'],
      [3, 0, 'id', '3'],
    ],
  },
  {
    name: 'unpivot takes a select and expressions, and prints each type as it is',
    sql: `{{ long_table_unpivot('select 1 as id -- one row', 'id', {
      'price': 'cast(0.5 as decimal(16, 2))', 'big': '9007199254740993', 'day': "date '2022-06-08'", 'new': 'id = 1',
    }) }}`,
    rows: [
      [1, 'price', '0.50'],
      [1, 'big', '9007199254740993'],
      [1, 'day', '2022-06-08'],
      [1, 'new', 'true'],
    ],
  },
  {
    name: 'pivot undoes unpivot',
    sql: `${columns} with ${wide} {{ long_table_pivot(long_table_unpivot('wide', 'id', columns), 'id', columns + ['absent']) }}`,
    rows: [
      [1, 'a=b#c=:=d', ' kept ', '30', '\t', '\u3000', null],
      [2, null, null, null, null, "'", null],
      [3, 'x', null, '0', null, null, null],
      [null, 'y', null, null, null, null, null],
    ],
  },
  {
    name: 'coverage counts the rows of each key',
    sql: `with ${long} {{ long_table_coverage('facts') }}`,
    rows: [
      ['size', 3],
      ['tint', 1],
    ],
  },
  {
    name: 'coverage counts within groups',
    sql: `with ${long} {{ long_table_coverage('facts', by='label') }}`,
    rows: [
      ['size', 'a', 2],
      ['size', 'b', 1],
      ['tint', 'b', 1],
    ],
  },
];
