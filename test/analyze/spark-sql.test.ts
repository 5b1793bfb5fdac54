import { beforeAll, describe, expect, test } from 'vitest';
import { describeColumns } from '../../src/analyze/index.ts';
import { TestProject } from '../support/project.ts';
import { DAY, models, SHOP, SPARK, workspaceOf } from './support.ts';

/** A select, and its columns as Spark 4.1 names them. `!` marks those that may hold personal data. */
const CASES = [
  ['select `id`, `phone` as `a b`, "phone" as c, "u"."city" from USERS u', 'id, !a b, !c, city'],
  ["select id, part from USERS lateral view explode(split(city, ',')) p as part where phone > ''", 'id, part'],
  ['select p.*, id from USERS lateral view outer posexplode(array(phone)) p as n, x', 'n, !x, id'],
  ['select p.* from USERS lateral view posexplode(array(phone)) p', 'pos, !col'],
  ["select k, v from USERS lateral view explode(map('a', phone)) m as k, v", '!k, !v'],
  ["select v.email from USERS lateral view explode(map('a', profile)) m as k, v", '!email'],
  ['select p.level, p.email from USERS lateral view explode(array(profile)) e as p', 'level, !email'],
  ['select a, b from USERS lateral view inline(array(profile)) e as a, b', '!a, b'],
  ["select a, b from USERS lateral view json_tuple(extra, 'os', 'ip') j as a, b", 'a, !b'],
  ['select a, b from USERS lateral view stack(2, city, city, city, phone) s as a, b', 'a, !b'],
  ['select b from USERS lateral view explode(array(phone)) x as a lateral view explode(array(a)) y as b', '!b'],
  ['select inline(array(profile)), id from USERS', '!email, level, id'],
  ['select explode(array(phone)), id from USERS', '!col, id'],
  ['select posexplode(array(phone)) as (n, x) from USERS', 'n, !x'],
  ['select t.col from USERS, lateral explode(array(phone)) t', '!col'],
  ["select s.a, s.b from (select named_struct('a', city, 'b', phone) as s from USERS)", 'a, !b'],
  ['select s.city, s.p from (select struct(city, phone as p) as s from USERS)', 'city, !p'],
  ['select to_json(struct(*)) as x from USERS', '!x'],
  ['select u.profile.* from USERS u', '!email, level'],
  ['select * except (phone, profile, extra) from USERS distribute by id', 'id, city'],
  ["select get_json_object(extra, '$.os') as a, get_json_object(extra, '$.ip') as b from USERS", 'a, !b'],
  [
    "select {{ get_json_object('extra', '$.os') }} as a, {{ get_json_object('extra', '$.ip') }} as b from USERS",
    'a, !b',
  ],
  ["select {{ mask_phone('phone') }} as a, {{ mask_hash('phone', 'pepper') }} as b from USERS sort by phone", 'a, b'],
  ['select collect_set(profile)[0].level as a, collect_list(phone) as b, count(phone) as n from USERS', 'a, !b, n'],
  ["select aggregate(array(phone), '', (a, b) -> concat(a, b)) as x from USERS", '!x'],
  ['select transform(array(profile), phone -> phone.level) as x from USERS', 'x'],
  ["select identifier('phone') as x from USERS", '!x'],
  ["select phone from identifier('raw.users')", '!phone'],
  ["select timestampadd(day, 1, date '2024-03-01') as d from USERS lateral view explode(array(1)) t", 'd'],
  ["select listagg(city, ',') within group (order by phone) as x from USERS", 'x'],
  ['select mode() within group (order by phone) as x from USERS', '!x'],
  ['select phone as x from (select cast(phone as string) from USERS)', '!x'],
  ['select id, col1 from USERS, (values (1))', 'id, col1'],
  ["from (select id, city, phone from USERS) pivot (max(phone) as p for city in ('Wuhan' as w)) select *", 'id, !w'],
  ['select * from (select id, city, phone from USERS) unpivot (v for k in (city, phone))', 'id, k, !v'],
  // Spark pairs these by position, where DuckDB goes by name or keeps the left side's order.
  ['select cast(profile as struct<level: string, email: string>).level as x from USERS', '!x'],
  [
    "select s.a from (select named_struct('a', city, 'b', city) as s from USERS union all select named_struct('b', phone, 'a', city) from USERS)",
    '!a',
  ],
  [
    'select a, b from (select * from (select phone, city from USERS) join (select city from USERS) using (city)) t(a, b)',
    'a, !b',
  ],
].map(([select = '', columns], index) => ({ select, columns, name: `m${index}` }));

describe("the columns of a select in Spark's own SQL", () => {
  let facts: Awaited<ReturnType<typeof describeColumns>>;
  beforeAll(async () => {
    const project = new TestProject({
      ...SHOP,
      ...SPARK,
      ...models(Object.fromEntries(CASES.map(({ name, select }) => [name, select]))),
    });
    facts = await describeColumns(await workspaceOf(project), { day: DAY });
  });

  test.each(CASES)('$select', ({ name, columns }) => {
    const found = facts.get(`model.shop.${name}`)!.columns;
    expect(found.map((column) => (column.personal.length > 0 ? '!' : '') + column.name).join(', ')).toBe(columns);
  });
});
