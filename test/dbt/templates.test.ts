// What large packages ask of templates, beyond the values in context.test.ts.
import { expect, test } from 'vitest';
import { TestProject } from '../support/project.ts';
import { dbtProject } from './project.ts';

test('config.get() answers nothing while a dbt project is parsed, when graph is empty too', async () => {
  const project = dbtProject({
    'models/m.sql': `{{ config(tags=['special']) }}
      {% if 'special' in config.get('tags', []) %}{{ print('found ' ~ graph['nodes']['model.shop.m'].name.upper()) }}
      {% if not execute %}{{ exceptions.raise_compiler_error('asked while parsing') }}{% endif %}{% endif %} select 1 as id`,
  });
  expect((await project.ok('run')).stdout).toContain('found M');
});

test('in a project.yml, config.get() answers while parsing, and gives its default for what is unset', async () => {
  const project = new TestProject({
    'models/m.sql':
      "{{ config(alias='a') }}{{ config(tags=config.get('alias')) }} select '{{ config.get('unique_key', 'id') }}' as key",
  });
  expect((await project.ok('compile --quiet --select tag:a,m')).code).toBe(0);
  expect(project.read('target/compiled/shop/models/m.sql')).toContain("'id'");
});

test('a template may make millions of passes', async () => {
  const loops = '{% for i in range(3000) %}{% for j in range(2000) %}{% endfor %}{% endfor %}';
  const project = dbtProject({
    'models/m.sql': `{% if execute %}${loops}{{ print('done') }}{% endif %} select 1 as id`,
  });
  expect((await project.ok('run')).stdout).toContain('done');
});

const TESTED = {
  'models/m.sql': "{{ config(materialized='table') }} select unnest([1, 1, null]) as id",
  'models/m.yml':
    'models: [{name: m, columns: [{name: id, data_tests: [not_null, {unique: {config: {severity: warn}}}]}]}]',
};

function statuses(project: TestProject) {
  const { results } = JSON.parse(project.read('target/run_results.json'));
  return results
    .flatMap(({ unique_id: id, status, failures }: Record<string, string>) =>
      id.startsWith('test.') ? `${status} ${failures}` : [],
    )
    .sort();
}

test.each(['test', 'build'])("%s calls the project's own test materialization once for each test", async (command) => {
  const project = dbtProject({
    ...TESTED,
    'macros/wrap.sql': `
      {% materialization test, default %}
        {% set result = dbt.materialization_test_default() %}
        {{ print('wrapped ' ~ model.name ~ ' ' ~ load_result('main').table[0].failures ~ ' ' ~ ('is null' in model.compiled_code)) }}
        {{ return(result) }}
      {% endmaterialization %}
      {% materialization test, adapter='snowflake' %}{{ exceptions.raise_compiler_error('not this one') }}{% endmaterialization %}`,
  });
  await project.ok('run');
  const { stdout } = await project.wh(`${command} --quiet`);
  expect(stdout.trim().split('\n').sort()).toEqual(['wrapped not_null_m_id 1 True', 'wrapped unique_m_id 1 False']);
  expect(statuses(project)).toEqual(['fail 1', 'warn 1']);
});

test.each([
  [
    'change the select',
    `{% materialization test, default %}{% do context.update({'sql': 'from range(7)'}) %}
      {{ return(dbt.materialization_test_default()) }}{% endmaterialization %}`,
    ['fail 7', 'warn 7'],
  ],
  [
    'give a verdict of its own',
    `{% materialization test, default %}{% call statement('main', fetch_result=true) %}
      select 3 as failures, true as should_warn, false as should_error{% endcall %}{% endmaterialization %}`,
    ['warn 3', 'warn 3'],
  ],
  [
    'give none, which is an error',
    '{% materialization test, default %}{% endmaterialization %}',
    ['error null', 'error null'],
  ],
  [
    'be get_test_sql alone',
    '{% macro get_test_sql(main_sql, fail_calc, warn_if, error_if, limit) %}select 0 as failures, false as should_warn, false as should_error{% endmacro %}',
    ['pass 0', 'pass 0'],
  ],
])('a test materialization can %s', async (_, macro, expected) => {
  const project = dbtProject({ ...TESTED, 'macros/own.sql': macro });
  await project.ok('run');
  await project.wh('test');
  expect(statuses(project)).toEqual(expected);
});

test("a snapshot's own strategy can build on dbt's", async () => {
  const select = (tier: string, note: string) => ({
    'snapshots/history.sql': `{% snapshot history %}{{ config(unique_key='id', strategy='loud', check_cols=['tier']) }}
      select 1 as id, '${tier}' as tier, '${note}' as note{% endsnapshot %}`,
  });
  const project = dbtProject({
    'macros/loud.sql': `{% macro snapshot_loud_strategy(node, old, new, settings, exists) %}
      {{ return(snapshot_check_strategy(node, old, new, settings, exists)) }}{% endmacro %}`,
  });
  for (const files of [select('a', 'x'), select('a', 'y'), select('b', 'z')]) await project.write(files).ok('snapshot');
  expect(await project.values('select tier, note from history order by tier')).toEqual([
    ['a', 'x'],
    ['b', 'z'],
  ]);
});

test("a materialization can keep up with a select's columns, and check its contract", async () => {
  const model = (select: string) => ({ 'models/m.sql': `{{ config(materialized='growing') }} ${select}` });
  const project = dbtProject({
    'models/m.yml': 'models: [{name: m, columns: [{name: id, data_type: int}, {name: note, data_type: text}]}]',
    'macros/growing.sql': `{% materialization growing, default %}
      {% set old = load_relation(this) %}
      {% if old %}
        {% set batch = make_temp_relation(this) %}
        {% do get_assert_columns_equivalent(sql) %}
        {% do run_query(create_table_as(true, batch, get_select_subquery(sql))) %}
        {% set columns = process_schema_changes(incremental_validate_on_schema_change('append_new_columns'), batch, old) %}
        {% do run_query(get_insert_into_sql(this, batch, columns)) %}
      {% else %}
        {% do run_query(get_create_sql(this.incorporate(type='table'), sql)) %}
      {% endif %}
    {% endmaterialization %}`,
  });
  await project.write(model('select 1 as id')).ok('run');
  await project.write(model("select 'new' as note, 2 as id")).ok('run');
  expect((await project.write(model('select 3 as id, 4 as note')).wh('run')).output).toContain('contract');
  expect(await project.values('from m order by id')).toEqual([
    [1, null],
    [2, 'new'],
  ]);
});

test('a result prints as agate prints it', async () => {
  const table = `run_query("select * from (values (1, 'a, b'), (20, 'c'), (3, null)) as t(id, name)")`;
  const { stdout } = await dbtProject({}).ok(
    'compile --quiet --inline',
    `{% if execute %}{% do ${table}.print_table(max_rows=2) %}{% do ${table}.print_csv() %}{% endif %}`,
  );
  expect(stdout.trim().split('\n')).toEqual([
    ...['| id | name |', '| -- | ---- |', '|  1 | a, b |', '| 20 | c    |', '| ... | ...  |'],
    ...['id,name', '1,"a, b"', '20,c', '3,'],
  ]);
});

test("a column's type turns its values into those of JSON and of CSV", async () => {
  const project = dbtProject({
    'macros/show.sql': `{% macro show() %}
      {% set found = run_query("select 1, 1.50, true, 'a', date '2024-01-02', timestamp '2024-01-02 03:04:05', null") %}
      {% for column in found.columns %}
        {{ print([column.data_type.jsonify(column[0]), column.data_type.csvify(column[0])]) }}
      {% endfor %}
    {% endmacro %}`,
  });
  expect((await project.ok('run-operation show --quiet')).stdout.trim().split('\n')).toEqual([
    "[1, '1']",
    "[1.5, '1.50']",
    "[True, 'True']",
    "['a', 'a']",
    "['2024-01-02', '2024-01-02']",
    "['2024-01-02T03:04:05', '2024-01-02T03:04:05']",
    '[None, None]',
  ]);
});
