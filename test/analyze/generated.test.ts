import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cellToJson } from '../../src/engine/result.ts';
import { describeColumns } from '../../src/analyze/index.ts';
import { TestProject } from '../support/project.ts';
import { DAY, models, SHOP, workspaceOf } from './support.ts';

/** Each takes a select of the text columns a, b and c, and gives another. */
const STEPS: ((from: string, p: string, q: string, r: string) => string)[] = [
  (from, p, q, r) => `select ${p} as a, ${q} as b, ${r} as c from (${from})`,
  (from, p, q, r) => `select a, b, c from (${from}) t(${p}, ${q}, ${r})`,
  (from, p, q) => `select * replace (${q} || '' as ${p}) from (${from})`,
  (from, p, q) => `select a, b, c from (select * rename (${p} as ${q}, ${q} as ${p}) from (${from}))`,
  (from, p) => `select a, b, c from (select * exclude (${p}), 'k' as ${p} from (${from}))`,
  (from, p, q, r) => `with t as (${from}) select * from t union all select ${p}, ${q}, ${r} from t`,
  (from, p, q) => `with t as (${from}) select * from t union all by name select ${p} as ${q} from t`,
  (from, p, q, r) => `select unnest({a: ${p}, b: ${q}, c: ${r}}) from (${from})`,
  (from, p, q, r) => `select s.${p} as a, s['${q}'] as b, (s).${r} as c from (select t as s from (${from}) t)`,
  (from, p, q) => `select s.* from (select struct_update(t, ${p} := ${q}) as s from (${from}) t)`,
  (from, p, q) =>
    `select j ->> '${p}' as a, j ->> '$.${q}' as b, 'k' as c from (select to_json(t) as j from (${from}) t)`,
  (from, p, q, r) => `select list_transform([${p}], lambda ${q}: ${q})[1] as a, ${q} as b, ${r} as c from (${from})`,
  (from, p, q, r) =>
    `select u.${p} as a, u.${q} as b, u.${r} as c from (select list(t) as l from (${from}) t), unnest(l) v(u)`,
  (from, p, q, r) => `select v as a, k as b, ${r} as c from (unpivot (${from}) on ${p}, ${q} into name k value v)`,
  (from, p, q, r) =>
    `select k as a, ${q} as b, ${r} as c from (pivot (select *, 'k' as h from (${from})) on h in ('k') using max(${p}))`,
  (from, p, q) => `with t as (${from}) select (select max(${p}) from t) as a, (select o.${q}) as b, c from t o`,
  (from, p, q) => `with t as (${from}) select a, b, c from t full join (select ${q} as ${p} from t) using (${p})`,
  (from) => `select max(columns(*)) from (${from})`,
  (from, p, q, r) => `select y as a, b, c from (select ${p} || '' as z, z as b, ${q} as c, ${r} as y from (${from}))`,
];

const step = fc.tuple(fc.constantFrom(...STEPS), fc.shuffledSubarray(['a', 'b', 'c'], { minLength: 3 }));
const select = fc
  .array(step, { minLength: 1, maxLength: 4 })
  .map((steps) =>
    steps.reduce(
      (from, [make, [p, q, r]]) => make(from, p!, q!, r!),
      "select phone as a, city as b, 'k' as c from USERS",
    ),
  );

test('in generated selects, the columns that are called personal are those in which the phone number turns up', async () => {
  const selects = fc.sample(select, { seed: 7, numRuns: 120 });
  const project = new TestProject({
    ...SHOP,
    ...models(Object.fromEntries(selects.map((text, index) => [`m${index}`, text]))),
  });
  const workspace = await workspaceOf(project);
  const facts = await describeColumns(workspace, { day: DAY });

  const warehouse = await workspace.engine.open({ access: 'write' });
  const session = await warehouse.session();
  await session.execute("create schema raw; create table raw.users as select '13800000001' as phone, 'Wuhan' as city");
  let [flagged, leaking] = [0, 0];
  for (const [index, text] of selects.entries()) {
    const { columns, rows } = await session.query(text.replaceAll('USERS', 'raw.users'));
    const actual = columns
      .filter((_, at) => rows.some((row) => cellToJson(row[at] ?? null).includes('13800000001')))
      .map(({ name }) => name);
    const personal = facts
      .get(`model.shop.m${index}`)!
      .columns.filter((column) => column.personal.length > 0)
      .map(({ name }) => name);
    expect(personal, text).toEqual(expect.arrayContaining(actual));
    flagged += personal.length;
    leaking += actual.length;
  }
  await warehouse.close();
  // `max` can lose the number to a greater value, so a few more are flagged than leak.
  expect(leaking).toBeGreaterThan(100);
  expect(leaking / flagged).toBeGreaterThan(0.9);
});
