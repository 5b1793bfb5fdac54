// What Python models need no Python for. test/services/python.test.ts runs them.
import { expect, test } from 'vitest';
import { dbtProject } from './project.ts';

test('without Python, a Python model alone fails, and says what to install', async () => {
  const project = dbtProject({
    'models/plain.sql': 'select 1 as id',
    'models/scored.py': 'def model(dbt, session):\n    return dbt.ref("plain")\n',
    'models/report.sql': "select * from {{ ref('scored') }}",
  });
  project.env['WH_PYTHON'] = project.path('no-python');
  const { code, output } = await project.wh('run');
  expect([code, output]).toEqual([1, expect.stringMatching(/scored\.py.*duckdb module[^]*pip install duckdb/)]);
  const { results } = JSON.parse(project.read('target/run_results.json'));
  expect(results.map(({ status }: { status: string }) => status)).toEqual(['success', 'error', 'skipped']);
  expect((await project.wh('debug')).output).toMatch(/Python: +failed/);
  await project.ok('compile');
  await project.ok('docs generate');
});

test('settings and parents are read from the text, but not from its comments and strings', async () => {
  const project = dbtProject({
    'models/a.sql': 'select 1',
    'models/b.sql': 'select 1',
    'models/schema.yml': 'sources: [{name: s, tables: [{name: t}]}]',
    'models/scored.py': `
"""Not dbt.ref("gone")."""
def model(dbt, session):
    dbt.config(
        materialized='incremental',  # not dbt.ref('gone')
        unique_key=("id", 'a' "b"),
        meta={"rate": 1.5, "none": None, "path": r'\\d', "sizes": [1_000, -2,],},
    )
    hint = "# dbt.ref('gone')"
    count = f"{dbt.ref('shop', 'b').count('*')}"
    return dbt.ref(
        "a"
    ).join(dbt.source("s", "t"), "id")
`,
  });
  const { stdout } = await project.ok('ls --select scored --output json');
  expect(JSON.parse(stdout)).toMatchObject({
    depends_on: { nodes: ['source.shop.s.t', 'model.shop.b', 'model.shop.a'] },
    config: {
      materialized: 'incremental',
      unique_key: ['id', 'ab'],
      meta: { rate: 1.5, none: null, path: '\\d', sizes: [1000, -2] },
    },
  });
});

test.each(['dbt.ref(name)', 'dbt.ref(f"a{n}")', 'dbt.config(tags=["a"] + more)', 'dbt.ref("a"'])(
  '%s is refused at its line',
  async (call) => {
    const { code, output } = await dbtProject({ 'models/m.py': `def model(dbt, session):\n    return ${call}` }).wh(
      'parse',
    );
    expect([code, output]).toEqual([2, expect.stringMatching(/m\.py:2.*only literal values/)]);
  },
);

test("a Python model can't be a view, and can't be shown", async () => {
  const model = (kind: string) => ({
    'models/m.py': `def model(dbt, session):\n    dbt.config(materialized="${kind}")`,
  });
  expect((await dbtProject(model('view')).wh('parse')).output).toMatch(/m\.py:2.*rows have to be stored/);
  expect((await dbtProject(model('table')).wh('show --select m')).output).toContain('is a Python model');
  await dbtProject(model('table')).ok('check');
});
