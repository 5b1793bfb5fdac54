import { appendFileSync, renameSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { shownRows } from '../library/cases.ts';
import { referenceProject } from './warehouse.ts';

// The sample feeds, moved, with lines added on the last day that the sample has no example of.
const project = referenceProject();
const RAW = "other feeds/it's 原始";
const DAY = 'dt=2022-06-11/part-0';
const NOON = 1_654_920_000_000;

const event = (fields: string) => `{"did":"x",${fields}}`;
const action = (fields: object) => JSON.stringify({ customer_id: 'x', ct: NOON, ...fields });
const search = (ids: unknown, keys: string) =>
  action({ action: '05', event_type: '04', extinfo: JSON.stringify({ target_ids: ids, target_keys: keys }) });
const user = (ts: number, data: object) =>
  JSON.stringify({ type: 'insert', ts, data: { phone_num: '13800000000', ...data } });

const ADDED = {
  [`gmall/user_info/${DAY}.jsonl`]: [
    user(10, { id: 901, name: '𠮷田', email: 'a@b.c', gender: ' ', user_level: 3, birthday: '2000-01-01' }),
    user(9, { id: 901, name: 'earlier' }),
    user(9, { id: 902, name: '', phone_num: '１３８00000000', email: 'é@b.c' }),
    user(9, { id: 903 }).replace('903', '9007199254740993'),
  ],
  [`gmall/sku_info/${DAY}.csv`]: [
    '901,,0.5,"a,""b""\r\nc",NULL,,,,1,""',
    String.raw`902,,99999999999999.99,#\N\,　,0,,,1,`,
    '903,,1,x,x,1,,,,',
  ],
  [`gmall/sku_attr_value/${DAY}.csv`]: [
    '901,901,2,1,a,',
    '902,901,10,1,a,b',
    '903,901,2,1,a,',
    '904,901,,,,',
    '905,,1,1,a,b',
  ],
  [`nshop/useractlog/${DAY}.jsonl`]: [
    action({ action: '02', ct: null }),
    search([1, 'a b', '大'], 'real array'),
    search('["a", ""]', 'text'),
    search('', 'empty'),
    search(null, 'null'),
  ],
  [`shopmall/goods_item/${DAY}.log`]: [
    event('"uid":"901","staytime":"12.9","net":-1.9,"ver":3,"brand":{"a": 1}'),
    event('"uid":901,"staytime":9007199254740993,"net":true,"ver":"","brand":"a,}\u2028\\n"'),
    event('"uid":902,"staytime":1e3,"net":300,"ver":null,"brand":"NaN"'),
    event('"uid":903,"staytime":NaN'),
    event('"uid":903') + event('"uid":903'),
    `[${event('"uid":903')}]`,
    '"did"',
    'null',
    '   ',
    '{"did":"x","uid":"unclosed',
  ],
};

beforeAll(async () => {
  project.write({ 'other feeds/.keep': '' });
  renameSync(project.path('seeds/raw'), project.path(RAW));
  for (const [file, lines] of Object.entries(ADDED)) appendFileSync(project.path(RAW, file), `${lines.join('\n')}\n`);
  project.write({
    [`${RAW}/shopmall/app_collapse/${DAY}.log`]: '',
    [`${RAW}/nshop/releasedatas/${DAY}.jsonl`]: '',
    [`${RAW}/gmall/promotion_refer/${DAY}.csv`]: 'id,refer_name,create_time,operate_time\n',
    [`${RAW}/gmall/user_info/dt=2022-06-10/part-0.jsonl`]: '',
  });
  project.flags = ['--vars', JSON.stringify({ raw_dir: RAW })];
  await project.ok('run');
});

async function rows(columns: string, model: string, where: string) {
  const sql = `select ${columns} from {{ ref('${model}') }} where ${where} order by all`;
  const { stdout } = await project.ok('show --output json --limit -1 --quiet --inline', sql);
  return shownRows(stdout).map(Object.values);
}

test('users keep their ids whole, and masks count whole characters', async () => {
  expect(await rows('id, name, phone_num, email, user_level', 'dim_user_zip', "id like '90%'")).toEqual([
    ['9007199254740993', null, '138*', null, null],
    ['901', '𠮷*', '138*', '*@b.c', '3'],
    ['902', '*', null, null, null],
  ]);
});

test('CSV text stays as written, and only an empty field is NULL', async () => {
  expect(await rows('id, price, sku_name, sku_desc, is_sale, create_time', 'dim_sku_full', "id like '90_'")).toEqual([
    ['901', '0.50', 'a,"b"\r\nc', 'NULL', true, null],
    ['902', '99999999999999.99', '#\\N\\', '　', true, null],
    ['903', '1.00', 'x', 'x', null, null],
  ]);
});

test('attributes are distinct and sorted as text, NULL first', async () => {
  const [[attributes]] = (await rows('sku_attr_values', 'dim_sku_full', "id = '901'")) as [[object[]]];
  expect(attributes.map(Object.values)).toEqual([
    [null, null, null, null],
    ['10', '1', 'a', 'b'],
    ['2', '1', 'a', null],
  ]);
});

test('a launch without a time has no segment', async () => {
  expect(await rows('launch_time_segment', 'dwd_nshop_actlog_launch', "user_id = 'x'")).toEqual([[null]]);
});

test('search results are cut at commas, and nothing is trimmed', async () => {
  expect(await rows('target_keys, target_id', 'dwd_nshop_actlog_pdtsearch', "user_id = 'x'")).toEqual([
    ['empty', ''],
    ['real array', '1'],
    ['real array', 'a b'],
    ['real array', '大'],
    ['text', ' '],
    ['text', 'a'],
  ]);
});

test('events take any kind of JSON value, and only whole objects count', async () => {
  expect(await rows('uid, staytime, net, ver, brand', 'dwd_goods_item', "did = 'x'")).toEqual([
    ['901', '12', '-1', '3', '{"a":1}'],
    ['901', '9007199254740993', null, '', 'a,}\u2028\n'],
    ['902', '1000', null, null, 'NaN'],
  ]);
});

test('long tables drop blanks and entities that are not listed', async () => {
  expect(await rows('attr_key, attr_value', 'feature_user_item_info', 'user_id in (901, 902)')).toEqual([
    ['birthday', '2000-01-01'],
    ['email', '*@b.c'],
    ['name', '𠮷*'],
    ['phone_num', '138*'],
    ['stay_time_total', '9007199254741005'],
    ['user_level', '3'],
  ]);
  expect(await rows('attr_key, attr_value', 'feature_commodity_item_info', 'commodity_id in (902, 903)')).toEqual([
    ['price', '99999999999999.99'],
    ['sku_desc', '　'],
    ['sku_name', '#\\N\\'],
    ['weight', '0.00'],
  ]);
});

test.each(['dwd_app_collapse', 'dwd_nshop_releasedatas', 'dim_promotion_refer_full'])(
  'an empty file gives %s an empty day',
  async (model) => {
    expect(await rows('distinct dt', model, 'true')).toEqual([['2022-06-08'], ['2022-06-09'], ['2022-06-10']]);
  },
);
