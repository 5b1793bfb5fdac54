import { expect, test } from 'vitest';
import type { Files } from '../support/project.ts';
import { compile } from './compiled.ts';

const DAY_MACRO = { 'macros/day.sql': '{% macro day(given=run_date) %}{{ given }}{% endmacro %}' };

test.each<[string, boolean]>([
  ['select 1 as run_date', false],
  ['{{ run_date }}', true],
  ['{{ day() }}', true],
  ["{{ day('2024-01-01') }}", false],
  ['{% if execute %}{{ day() }}{% endif %}', true],
  ["{% if execute %}{{ day('2024-01-01') }}{% endif %}", false],
  ["{% if execute %}{% set run_date = 'mine' %}{{ run_date }}{% endif %}", false],
  ["{% for row in run_query('select 1') or [] %}{{ wh.as_of('history') }}{% endfor %}", true],
  ["{{ config(materialized='incremental') }}{% if is_incremental() %}{{ run_date }}{% endif %}", true],
  [`{{ config(post_hook="select '{{ run_date }}'") }}`, true],
  ["{{ ref('inner') }}", true],
])('%s reads the day: %s', async (sql, expected) => {
  const shop = await compile({
    ...DAY_MACRO,
    'models/a.sql': sql,
    'models/inner.sql': "{{ config(materialized='ephemeral') }}{{ run_date }}",
  });
  expect(shop.node('a').reads.runDate).toBe(expected);
});

test('the first day, an incremental run and a hook each bring their parents', async () => {
  const shop = await compile({
    ...Object.fromEntries(['full', 'changes', 'more', 'log', 'never'].map((name) => [`models/${name}.sql`, ''])),
    'models/a.sql': `{{ config(materialized='incremental', post_hook="analyze {{ this }}; from {{ ref('log') }}") }}
      {{ ref('full') if is_first_day() else ref('changes') }}
      {% if is_incremental() %}{{ ref('more') }}{% endif %}
      {% if target.name == 'other' %}{{ ref('never') }}{% endif %}`,
  });
  expect(shop.node('a').parents.toSorted()).toEqual(
    ['changes', 'full', 'log', 'more'].map((name) => `model.shop.${name}`),
  );
  expect(shop.node('a').reads).toEqual({ runDate: false, firstDay: true, incremental: true, itself: false });
});

test('a source reads the day through its path or its way of loading, and needs no password to be parsed', async () => {
  const shop = await compile({
    'models/s.yml': `
sources:
  - name: files
    tables: [{name: dated, path: "{{ var('unset') }}/{{ run_date }}.csv"}, {name: fixed, path: a.csv}]
  - name: server
    connection: "{{ env_var('UNSET') }}"
    tables: [{name: new, load: new, created_at: t}, {name: whole, where: "t < '{{ run_date }}'"}]`,
  });
  expect(['dated', 'fixed', 'new', 'whole'].map((name) => shop.node(name).reads.runDate)).toEqual([
    true,
    false,
    true,
    false,
  ]);
});

const BASE = {
  'project.yml': 'name: shop\nvars: {used: 1, late: 1, unused: 1}',
  'macros/m.sql': '{% macro outer() %}{{ inner() }}{% endmacro %}',
  'macros/inner.sql': '{% macro inner() %}1{% endmacro %}',
  'macros/late.sql': "{% macro late() %}{{ var('late') }}{% endmacro %}",
  'macros/other.sql': '{% macro other() %}1{% endmacro %}',
  'models/e.sql': "{{ config(materialized='ephemeral') }} select 1",
  'models/p.sql': 'select 1',
  'models/s.yml': 'sources: [{name: raw, tables: [{name: t}]}]',
  'models/a.sql': `{{ outer() }} {{ var('used') }} {{ env_var('USED', '') }} {{ ref('e') }} {{ ref('p') }} {{ source('raw', 't') }}
    {% if execute %}{{ late() }}{% endif %}`,
};

test.each<[string, boolean, Files, Parameters<typeof compile>[1]?]>([
  ['its text', true, { 'models/a.sql': `${BASE['models/a.sql']} 2` }],
  ['a setting', true, { 'models/a.yml': 'models: [{name: a, config: {materialized: table}}]' }],
  ['a macro that its macro calls', true, { 'macros/inner.sql': '{% macro inner() %}2{% endmacro %}' }],
  ['a macro behind execute', true, { 'macros/late.sql': '{% macro late() %}{% endmacro %}' }],
  ['an ephemeral parent', true, { 'models/e.sql': "{{ config(materialized='ephemeral') }} select 2" }],
  ["a parent's table", true, { 'models/p.sql': "{{ config(alias='q') }} select 1" }],
  ["a source's table", true, { 'models/s.yml': 'sources: [{name: raw, tables: [{name: t, identifier: u}]}]' }],
  ['a var', true, {}, { vars: 'used: 1.0' }],
  ['a var behind execute', true, {}, { vars: 'late: 2' }],
  ['an environment variable', true, {}, { env: { USED: 'x' } }],
  ["a parent's text", false, { 'models/p.sql': 'select 2' }],
  ['another macro', false, { 'macros/other.sql': '{% macro other() %}2{% endmacro %}' }],
  ['another var or environment variable', false, {}, { vars: 'unused: 2', env: { UNUSED: 'x' } }],
  [
    'tags, a description and a test',
    false,
    {
      'models/a.yml':
        'models: [{name: a, description: New, config: {tags: [x]}, columns: [{name: id, data_tests: [unique]}]}]',
    },
  ],
])('a change of %s changes the fingerprint: %s', async (_, expected, files, options) => {
  const [before, after] = [await compile(BASE), await compile({ ...BASE, ...files }, options)];
  expect(after.node('a').fingerprint !== before.node('a').fingerprint).toBe(expected);
});
