import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { TestProject } from '../support/project.ts';
import { dbtProject } from './project.ts';

function snapshot(name: string, settings: string, select: string) {
  return {
    [`snapshots/${name}.sql`]: `{% snapshot ${name} %}{{ config(unique_key='id', ${settings}) }} ${select} {% endsnapshot %}`,
  };
}

const CHECK = "strategy='check', check_cols='all'";
const rows = (values: string, columns = 'id, tier, seen') => `select * from (values ${values}) as given(${columns})`;

describe.each([
  ['a dbt project', () => dbtProject({})],
  ['a project.yml', () => new TestProject()],
])('in %s', (_, newProject) => {
  async function after(settings: string, ...selects: string[]) {
    const project = newProject();
    for (const select of selects) await project.write(snapshot('history', settings, select)).ok('snapshot');
    return project;
  }

  test('an older extract changes nothing', async () => {
    const days = [1, 3, 2].map((day) => rows(`(1, 't${day}', timestamp '2024-03-0${day}')`));
    const project = await after(`${CHECK}, updated_at='seen'`, ...days);
    expect(await project.values('select tier, day(dbt_valid_from), day(dbt_valid_to) from history order by 1')).toEqual(
      [
        ['t1', 1, 3],
        ['t3', 3, null],
      ],
    );
  });

  test("a row that is stamped ahead of the clock doesn't end before it starts", async () => {
    const stamped = (id: number) => rows(`(${id}, 'a', timestamp '2999-01-01')`);
    const project = await after(
      "strategy='timestamp', updated_at='seen', hard_deletes='invalidate'",
      stamped(1),
      stamped(2),
    );
    expect(await project.values('select dbt_valid_to = dbt_valid_from from history where id = 1')).toEqual([[true]]);
  });

  test('a key that returns starts where it ended, and its later changes are still seen', async () => {
    const extract = (id: number, tier: string, day: number) => rows(`(${id}, '${tier}', timestamp '2024-03-0${day}')`);
    const settings = "strategy='timestamp', updated_at='seen', hard_deletes='invalidate'";
    const project = await after(
      settings,
      extract(1, 'a', 1),
      extract(2, 'x', 1),
      extract(1, 'a', 1),
      extract(1, 'b', 2),
    );
    const sql = `select tier, dbt_valid_from = lag(dbt_valid_to) over (order by rowid), count(distinct dbt_scd_id) over ()
      from history where id = 1 order by rowid`;
    expect(await project.values(sql)).toEqual([
      ['a', null, 3],
      ['a', true, 3],
      ['b', true, 3],
    ]);
  });

  test("a key whose first row had no time isn't frozen", async () => {
    const days = [rows("(1, 'a', null::timestamp)"), rows("(1, 'b', timestamp '2024-03-02')")];
    const project = await after("strategy='timestamp', updated_at='seen'", days[0]!, ...days, days[1]!);
    expect(await project.values('select tier, day(dbt_valid_to) from history order by 1')).toEqual([
      ['a', 2],
      ['b', null],
    ]);
  });

  test("a change to one key doesn't close another with the same digest", async () => {
    const extract = (day: number) => rows(`(null, 'a', date '2024-03-0${day}'), ('', 'b', date '2024-03-01')`);
    const project = await after("strategy='timestamp', updated_at='seen'", extract(1), extract(2));
    expect(await project.values('select id, day(dbt_valid_to) from history order by all')).toEqual([
      ['', null],
      [null, 2],
      [null, null],
    ]);
  });

  test('a change of dbt_valid_to_current is refused while versions are open by the old one', async () => {
    const project = await after(`${CHECK}, dbt_valid_to_current="date '9999-12-31'"`, rows("(1, 'a', 0)"));
    const { code, output } = await project.write(snapshot('history', CHECK, rows("(1, 'a', 0)"))).wh('snapshot');
    expect([code, output]).toEqual([1, expect.stringContaining('end at 9999-12-31')]);
    expect(await project.values('select count(*) from history')).toEqual([[1]]);
  });

  test('a new column opens a version only where it has a value', async () => {
    const project = await after(CHECK, rows("(1, 'a'), (2, 'b')", 'id, tier'), rows("(1, 'a', null), (2, 'b', 'hi')"));
    expect(await project.values('select id, count(*) from history group by id order by id')).toEqual([
      [1, 1],
      [2, 2],
    ]);
  });

  test('two rows for one key are refused by that key, and change nothing', async () => {
    const project = await after(CHECK, rows("(4711, 'a', 0)"));
    const twice = snapshot('history', CHECK, rows("(4711, 'b', 0), (4711, 'c', 0)"));
    const { code, output } = await project.write(twice).wh('snapshot');
    expect([code, output]).toEqual([1, expect.stringContaining('id = 4711 (2 rows)')]);
    expect(await project.values('select tier from history')).toEqual([['a']]);
  });

  test('no value is rounded into a stored column, and no time into a day', async () => {
    const project = await after(
      "strategy='timestamp', updated_at='seen'",
      rows("(1, 1::bigint, date '2024-03-01')"),
      rows("(1, 1.5::double, timestamp '2024-03-01 08:00:00')"),
    );
    expect(await project.values('select tier, hour(dbt_valid_from) from history order by 1')).toEqual([
      [1, 0],
      [1.5, 8],
    ]);
  });

  test('after any extracts, no version ends before it starts, overlaps another or shares its id', async () => {
    const strategies = ["strategy='timestamp', updated_at='seen'", `${CHECK}, updated_at='seen'`, CHECK];
    const kinds = strategies.flatMap((strategy) =>
      ['ignore', 'invalidate', 'new_record'].map((deletes) => `${strategy}, hard_deletes='${deletes}'`),
    );
    // Each key has a history of its own, so one project tries many.
    const row = fc.option(fc.tuple(fc.nat(2), fc.constantFrom('2001', '2002', '2003', '2998', '2999')), { freq: 3 });
    const extracts = fc.sample(fc.array(row, { minLength: 60, maxLength: 60 }), { numRuns: 6, seed: 18 });
    const project = newProject().write(
      Object.assign({}, ...kinds.map((kind, index) => snapshot(`h${index}`, kind, "from {{ ref('given') }}"))),
    );
    for (const extract of extracts) {
      const values = extract.flatMap((one, id) => (one ? `(${id}, ${one[0]}, timestamp '${one[1]}-01-01')` : []));
      await project.write({ 'models/given.sql': rows(values.join(', ')) }).ok('build');
    }
    const end = (alias: string) => `coalesce(${alias}.dbt_valid_to, 'infinity')`;
    const faults = kinds.map(
      (
        _,
        index,
      ) => `select ${index} as kind, count(*) as versions, count(distinct dbt_scd_id) as ids, count(*) filter (dbt_valid_to < dbt_valid_from or exists (
      from h${index} as b where a.id = b.id and a.rowid <> b.rowid and a.dbt_valid_from < ${end('b')} and b.dbt_valid_from < ${end('a')}
    )) as faults from h${index} as a`,
    );
    for (const found of await project.rows(faults.join(' union all '))) {
      expect(found['versions']).toBeGreaterThan(60);
      expect(found).toMatchObject({ faults: 0, ids: found['versions'] });
    }
  });
});

test('in a dbt project, a column whose values all survive keeps its type', async () => {
  const project = dbtProject(snapshot('history', CHECK, rows('(1, 1, 0)')));
  await project.ok('snapshot');
  await project.write(snapshot('history', CHECK, rows('(1, 2.0, 0::bigint)'))).ok('snapshot');
  expect(await project.values('select distinct typeof(tier), typeof(seen) from history')).toEqual([
    ['INTEGER', 'INTEGER'],
  ]);
});
