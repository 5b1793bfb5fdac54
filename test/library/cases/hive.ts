import { type MacroCase, mapping, table } from './case.ts';

const json = (...paths: string[]): string =>
  paths.map((path) => `{{ get_json_object('x', ${JSON.stringify(path)}) }}`).join(', ');
const url = (...parts: string[]): string => parts.map((part) => `{{ parse_url('x', '${part}') }}`).join(', ');
const local = (zone: string): string => `cast({{ epoch_ms_to_local('x', '${zone}') }} as string)`;

const first = '{"name":"大郎","sex":"男","age":"25"}';
const people = `[${first},{"name":"西门庆","sex":"男","age":"47"}]`;

const lists = table(
  'lists',
  ['id', 'items'],
  [
    [1, 'a.b..a'],
    [2, ''],
    [3, null],
  ],
);
const attributes = table(
  'attributes',
  ['sku', 'id', 'order'],
  [
    [1, '2', 'red'],
    [1, '10', null],
    [1, '10', null],
    [1, '10', 'big'],
    [1, '2', 'red'],
    [2, '3', null],
  ],
);

export const hiveCases: readonly MacroCase[] = [
  mapping('get_json_object follows a path', json('$[0]', '$[0].name', '$[0].age', '$[2]', '$.name'), [
    [people, first, '大郎', '25', null, null],
    [first, null, null, null, null, '大郎'],
  ]),
  mapping('get_json_object gives text', json('$.a'), [
    ['{"a": 3}', '3'],
    ['{"a": -812.75}', '-812.75'],
    ['{"a": 12345678901234567890}', '12345678901234567890'],
    ['{"a": true}', 'true'],
    ['{"a": ""}', ''],
    ['{"a": "null"}', 'null'],
    [String.raw`{"a": "\u5927 \"x\" \\"}`, '大 "x" \\'],
    ['{"a": [ "大", {"b" : 1} ]}', '["大",{"b":1}]'],
    [String.raw`{"b": "\",} nan inf\\", "a": ",]"}`, ',]'],
    [' {"a": 1} ', '1'],
    ['{"a": null}', null],
    ['{"A": 1}', null],
  ]),
  mapping(
    'get_json_object gives NULL for what is not JSON',
    json('$.a'),
    [
      null,
      '',
      'plain text',
      '{"a": 1, "b": "cut',
      '{"a": 1,}',
      '{"a": 1, "b": [1, ]}',
      String.raw`{"a": "\\",}`,
      '{"a": 1, "b": NaN}',
      '{"a": 1, "b": -Infinity}',
      '{"a": 1} and more',
      "{'a': 1}",
    ].map((text) => [text, null]),
  ),
  mapping('get_json_object reads awkward keys and wildcards', json("$['a.b c']", '$.年龄', '$.l[*].n', '$.l[*].m'), [
    ['{"a.b c": 1, "年龄": 2, "l": [{"n": "x"}, {"n": "y"}]}', '1', '2', '["x","y"]', null],
  ]),
  mapping('text_to_integer cuts off a fraction', `{{ text_to_integer('x') }}, {{ text_to_integer('x', 'tinyint') }}`, [
    ['007', 7, 7],
    ['812.75', 812, null],
    ['-3.9', -3, -3],
    ['9007199254740993', '9007199254740993', null],
    ['99999999999999999999', null, null],
    ['1e3', null, null],
    ['0x10', null, null],
    ['1_0', null, null],
    ['wifi', null, null],
    ['', null, null],
    [null, null, null],
  ]),
  mapping('text_to_integer reads a large JSON fraction', `{{ text_to_integer(get_json_object('x', '$.a')) }}`, [
    ['{"a": 1654700000000.5}', 1_654_700_000_000],
  ]),
  mapping('parse_url gives the main parts', url('PROTOCOL', 'HOST', 'PATH', 'QUERY'), [
    [
      'https://www.baidu.com/hzy?user_id=10000&platform=ios',
      'https',
      'www.baidu.com',
      '/hzy',
      'user_id=10000&platform=ios',
    ],
    ['http://example.com', 'http', 'example.com', '', null],
    ['ftp://u:p@example.com:21/a b?#x?y', 'ftp', 'example.com', '/a b', ''],
    ['http://[::1]:80/#a?b', 'http', '[::1]', '/', null],
    ['not a URL?a=1', null, null, null, null],
    [null, null, null, null, null],
  ]),
  mapping('parse_url gives the other parts', url('AUTHORITY', 'USERINFO', 'FILE', 'REF'), [
    ['https://u:p@example.com:8443/a?b=1#top', 'u:p@example.com:8443', 'u:p', '/a?b=1', 'top'],
    ['https://example.com/a@b', 'example.com', null, '/a@b', null],
  ]),
  mapping(
    'parse_url gives a parameter',
    `{{ parse_url('x', 'QUERY', 'user_id') }}, {{ parse_url('x', 'QUERY', 'platform') }}`,
    [
      ['https://www.baidu.com/hzy?user_id=10000&platform=ios', '10000', 'ios'],
      ['https://example.com/?user_id=1#platform=ios', '1', null],
    ],
  ),
  mapping('url_parameter matches the whole key', `{{ url_parameter('x', 'ip') }}, {{ url_parameter('x', 'a.b[]') }}`, [
    ['vip=1&IP=2&ip=3&ip=4', '3', null],
    ['ip=a%20b+c=d&a.b[]=1', 'a%20b+c=d', '1'],
    ['ip=&aXb[]=1', '', null],
    ['ip&q=ip=1', null, null],
    [null, null, null],
  ]),
  mapping(
    "epoch times are cut to the second, in the project's zone",
    `cast({{ epoch_ms_to_local('x') }} as string), cast({{ epoch_ms_to_date('x') }} as string)`,
    [
      [1_654_642_799_999, '2022-06-08 06:59:59', '2022-06-08'],
      [1_654_703_999_999, '2022-06-08 23:59:59', '2022-06-08'],
      [1_654_704_000_000, '2022-06-09 00:00:00', '2022-06-09'],
      [-1, '1970-01-01 07:59:59', '1970-01-01'],
      [null, null, null],
    ],
  ),
  mapping('epoch times follow daylight saving', `${local('America/New_York')}, ${local('UTC')}`, [
    [1_647_154_799_999, '2022-03-13 01:59:59', '2022-03-13 06:59:59'],
    [1_647_154_800_000, '2022-03-13 03:00:00', '2022-03-13 07:00:00'],
    [1_667_712_600_000, '2022-11-06 01:30:00', '2022-11-06 05:30:00'],
    [1_667_716_200_000, '2022-11-06 01:30:00', '2022-11-06 06:30:00'],
  ]),
  {
    name: 'explode keeps empty and repeated pieces',
    sql: `with ${lists} select id, {{ explode(split_text('items', '.')) }} as item from lists`,
    rows: [
      [1, 'a'],
      [1, 'b'],
      [1, ''],
      [1, 'a'],
      [2, ''],
    ],
  },
  {
    name: 'an outer explode keeps a row without items',
    sql: `with ${lists} select id, {{ explode(split_text('items', '.'), outer=true) }} as item from lists where id > 1`,
    rows: [
      [2, ''],
      [3, null],
    ],
  },
  {
    name: 'collect_set sorts structs by their fields',
    sql: `with ${attributes}
      select cast(to_json({{ collect_set(['order', 'id']) }}) as string) from attributes
      where {{ adapter.quote('order') }} is not null`,
    rows: [['[{"order":"big","id":"10"},{"order":"red","id":"2"}]']],
  },
  {
    name: 'collect_set sorts a NULL field first',
    sql: `with ${attributes},
      sets as (select {{ collect_set({'k': 'id', 'v': adapter.quote('order')}) }} as items from attributes where id = '10')
      select {{ get_json_object('cast(to_json(items) as string)', '$[1].v') }} from sets`,
    rows: [['big']],
  },
  {
    name: 'collect_set counts equal structs once',
    sql: `with ${attributes},
      sets as (select sku, {{ collect_set({'k': 'id', 'v': adapter.quote('order')}) }} as items from attributes group by sku),
      exploded as (select sku, {{ explode('items') }} as item from sets)
      select sku, item.k, item.v from exploded`,
    rows: [
      [1, '10', null],
      [1, '10', 'big'],
      [1, '2', 'red'],
      [2, '3', null],
    ],
  },
  {
    name: 'collect_set drops NULL values',
    sql: `with ${attributes}
      select sku, cast(to_json({{ collect_set(adapter.quote('order')) }}) as string) from attributes group by sku`,
    rows: [
      [1, '["big","red"]'],
      [2, '[]'],
    ],
  },
];
