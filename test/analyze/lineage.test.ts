import { beforeAll, describe, expect, test } from 'vitest';
import { describeColumns } from '../../src/analyze/index.ts';
import { analyzeProject } from '../../src/analyze/project.ts';
import { locateSpan, type SqlSpan } from '../../src/analyze/trace/span.ts';
import { TestProject } from '../support/project.ts';
import { DAY, models, SHOP, workspaceOf } from './support.ts';

describe('the parents of a column', () => {
  /** A select with the column `x`, and its parents. `~` is indirect. */
  const CASES = [
    ['select amount * 2 + order_id as x from ORDERS', 'orders.amount orders.order_id'],
    ['select 1 as x from ORDERS where id > 1', ''],
    ['with a as (select amount as y from ORDERS) select y as z, z + 1 as x from a', 'orders.amount'],
    ['select * exclude (id) replace (id as x) from (select id, amount as x from ORDERS)', 'orders.id'],
    ["select max(columns('^am')) as x from ORDERS", 'orders.amount'],
    ['select id as x from ORDERS left join USERS using (id)', 'orders.id'],
    ['select id as x from ORDERS full join USERS using (id)', 'orders.id users.id'],
    ['select amount as x from ORDERS union select id from USERS', 'orders.amount users.id'],
    ['select (select max(city) from USERS u where u.id = o.id) as x from ORDERS o', 'users.city'],
    [
      'select sum(amount) over (partition by id order by placed) as x from ORDERS',
      'orders.amount ~orders.id ~orders.placed',
    ],
    ['select o as x from ORDERS o', 'orders.amount orders.id orders.order_id orders.placed'],
    ['select s.a as x from (select {a: amount, b: id} as s from ORDERS)', 'orders.amount'],
    ['select x from ORDERS, unnest([id, order_id]) t(x)', 'orders.id orders.order_id'],
    ['select list_transform([amount], lambda id: id + order_id) as x from ORDERS', 'orders.amount orders.order_id'],
    ['unpivot ORDERS on id, order_id into name k value x', 'orders.id orders.order_id'],
    ['select min as x from (summarize from ORDERS)', 'orders.amount orders.id orders.order_id orders.placed'],
  ].map(([select = '', parents], index) => ({ select, parents, name: `m${index}` }));

  let facts: Awaited<ReturnType<typeof describeColumns>>;
  beforeAll(async () => {
    const project = new TestProject({
      ...SHOP,
      ...models(Object.fromEntries(CASES.map(({ name, select }) => [name, select]))),
    });
    facts = await describeColumns(await workspaceOf(project), { day: DAY });
  });

  test.each(CASES)('$select', ({ name, parents }) => {
    const { columns, unchecked } = facts.get(`model.shop.${name}`)!;
    const found = columns.find((column) => column.name === 'x')!.parents;
    const written = found.map(
      ({ node, column, flow }) => `${flow === 'indirect' ? '~' : ''}${node.replace(/.*\./, '')}.${column}`,
    );
    expect([written.toSorted().join(' '), unchecked]).toEqual([parents, undefined]);
  });
});

describe('a column is told from its copies, its casts and all else', () => {
  const CASES = [
    ['select id as x from ORDERS', 'copy'],
    ['with a(y) as (select id from ORDERS) select * rename (y as x) from (select a.* from a)', 'copy'],
    ['select id as x from ORDERS union all select id from ORDERS group by id', 'copy'],
    ['select id as x from ORDERS full join ORDERS b using (id)', 'copy'],
    ['select s.k as x from (select {k: id} as s from ORDERS)', 'copy'],
    ['select profile.level as x from USERS', 'copy'],
    ['select y as x from (select id::varchar as y from ORDERS)', 'cast'],
    ['select try_cast(cast(id as text) as int) as x from ORDERS union select id from ORDERS', 'cast'],
    ["select extra ->> 'os' as x from USERS", 'cast'],
    ['select id as x from ORDERS union all select id + 1 from ORDERS', 'computed'],
    ['select (id + 1)::int as x from ORDERS', 'computed'],
    ['select coalesce(id, 0) as x from ORDERS', 'computed'],
    ['select case when id > 0 then id end as x from ORDERS', 'computed'],
    ['select max(id) as x from ORDERS', 'computed'],
    ['select lag(id) over () as x from ORDERS', 'computed'],
    ['select (select id from ORDERS limit 1) as x', 'computed'],
    ['select {k: id} as x from ORDERS', 'computed'],
    ['select {k: id}::varchar as x from ORDERS', 'computed'],
    ['select unnest([id, 0]) as x from ORDERS', 'computed'],
    ['select [id, 0][2] as x from ORDERS', 'computed'],
    ["select {{ mask_name('id') }} as x from ORDERS", 'computed'],
  ].map(([select = '', derivation], index) => ({ select, derivation, name: `m${index}` }));

  let facts: Awaited<ReturnType<typeof describeColumns>>;
  beforeAll(async () => {
    const selects = Object.fromEntries(CASES.map(({ name, select }) => [name, select]));
    facts = await describeColumns(await workspaceOf(new TestProject({ ...SHOP, ...models(selects) })), { day: DAY });
  });

  test.each(CASES)('$derivation: $select', ({ name, derivation }) => {
    expect(facts.get(`model.shop.${name}`)!.columns).toMatchObject([{ name: 'x', parents: [{ derivation }] }]);
  });
});

test('each mention of a column has its range, and leads to where the column got its name', async () => {
  const project = new TestProject({
    ...SHOP,
    ...models({
      report: `with a as (select * exclude (placed), amount * 2 as twice from ORDERS)
select u.profile.level, twice as amount, {{ mask_name('city') }} as c
from a join USERS u using (id)
where a.amount > 1 and exists (from ORDERS o where o.placed > '2024-01-01')
order by amount`,
    }),
  });
  const workspace = await workspaceOf(project);
  const analyses = await analyzeProject(workspace, workspace.graph.order, { day: DAY }, 'all');
  const place = (span: SqlSpan) => {
    const { line, column, end } = locateSpan(span);
    return `${line}:${column}${end ? `-${end.column}` : ''}`;
  };
  const mentions = analyses.get('model.shop.report')!.mentions!.map(({ span, definitions }) => {
    const targets = definitions.map((to) =>
      'alias' in to ? place(to.alias) : `${to.node.replace(/.*\./, '')}.${to.column}`,
    );
    return `${place(span)} ${targets.join(' ')}`;
  });
  expect(mentions).toEqual([
    '1:30-36 orders.placed',
    '1:39-45 orders.amount',
    '2:10-17 users.profile',
    '2:25-30 1:53-58',
    // What a macro wrote lies at its call, and has no range.
    '2:42 users.city',
    '3:51-53 orders.id users.id',
    '4:9-15 orders.amount',
    '4:67-73 orders.placed',
    '5:10-16 2:34-40',
  ]);
});

describe('wh lineage', () => {
  const project = new TestProject({
    ...SHOP,
    'models/ext.yml': 'sources: [{name: ext, tables: [{name: things}]}]',
    ...models({
      people: "select id, {{ mask_email('profile.email') }} as email, profile.level from USERS",
      report: `select email || level as "a""<b>", count(id) as n from {{ ref('people') }} group by all`,
      staged: "select * from {{ source('ext', 'things') }}",
      used: "select size from {{ ref('staged') }}",
    }),
  });
  const printed = async (call: string) => (await project.ok(`lineage ${call}`)).stdout.trimEnd().split('\n');

  test('upstream', async () => {
    expect(await printed('report')).toEqual([
      'report.a"<b> VARCHAR [masked]',
      '├─ people.email VARCHAR [masked]',
      '│  └─ raw.users.profile STRUCT [personal: email] (only .email, through a mask)',
      '└─ people.level INTEGER',
      '   └─ raw.users.profile STRUCT [personal: email] (only .level)',
      'report.n BIGINT',
      '└─ people.id BIGINT (indirectly)',
      '   └─ raw.users.id BIGINT',
    ]);
  });

  test('downstream of a field', async () => {
    expect(await printed('raw.users.profile.level --downstream')).toEqual([
      'raw.users.profile STRUCT [personal: email]',
      '└─ people.level INTEGER (only .level)',
      '   └─ report.a"<b> VARCHAR [masked]',
    ]);
  });

  test('through columns that nobody lists', async () => {
    expect(await printed('used.size')).toEqual(['used.size', '└─ staged.size', '   └─ ext.things.size']);
    expect(await printed('ext.things.size --downstream')).toEqual([
      'ext.things.size',
      '└─ staged.size',
      '   └─ used.size',
    ]);
  });

  test('as JSON', async () => {
    const { start, edges } = JSON.parse((await printed('people.ID --output json')).join(''));
    expect(start).toEqual(['model.shop.people.id']);
    expect(edges).toEqual([
      { from: 'source.shop.raw.users.id', to: 'model.shop.people.id', fields: [], flow: 'value', derivation: 'copy' },
    ]);
  });

  test('as Mermaid, in which names stay text', async () => {
    expect(await printed('people.email --downstream --output mermaid')).toEqual([
      'flowchart LR',
      '  c0["people.email"]',
      '  c1["report.a#34;#60;b#62;"]',
      '  c0 --> c1',
    ]);
  });

  test.each([
    ['peple.id', 'Did you mean "people"?'],
    ['people.emial', 'Did you mean "email"?'],
  ])('%s is a wrong call', async (name, hint) => {
    const { code, stderr } = await project.wh('lineage', name);
    expect([code, stderr]).toEqual([2, expect.stringContaining(hint)]);
  });
});
