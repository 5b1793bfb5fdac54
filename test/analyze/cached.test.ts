import { basename } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TestProject } from '../support/project.ts';

const macro = (name: string, body: string) => `{% macro ${name}(x=none) %}${body}{% endmacro %}`;
const source = (more: string) =>
  `sources: [{name: s, tables: [{name: t, columns: [{name: id, data_type: int}, {name: who, ${more}}]}]}]`;

/** Each file with the texts that it may have. It starts with the first. */
const VERSIONS: Record<string, (string | null)[]> = {
  'project.yml': ['name: shop\nvars: {col: n}', 'name: shop\nvars: {col: m}'],
  'seeds/k.csv': ['n\n1', 'm\n1', 'n\nx'],
  'outside.csv': ['f\n1', 'g\n1'],
  'models/s.yml': [source('data_type: text'), source('data_type: text, meta: {pii: name}'), source('description: x')],
  'models/alias.yml': [
    null,
    'sources: [{name: o, schema: main, tables: [{name: b, columns: [{name: id, meta: {pii: name}}]}]}]',
  ],
  'models/a.sql': [
    "select id, {{ hide('who') }} as who, k.* from {{ source('s', 't') }}, {{ ref('k') }} k",
    "{{ config(materialized='ephemeral') }} select *, 1 as n from {{ source('s', 't') }}",
    "select 1 as id, 'x' as who, f as n from 'outside.csv'",
  ],
  'models/b.sql': [
    "select * from {{ ref('a') }}",
    "{{ config(allow_pii=true) }} select id, who, [n] as n from {{ ref('a') }}",
  ],
  'models/c.sql': [
    "select n + 1 as next, who, id from {{ ref('b') }}",
    "select {% if execute %}{{ var('co' ~ 'l') }}{% else %}1{% endif %} as next from {{ ref('b') }}",
    "select {% if execute %}{{ context['na' ~ 'me']() }}{% else %}1{% endif %} as next from {{ ref('b') }}",
    "select {{ 'id' if execute and graph.nodes | length > 5 else 'lost' }} as next from {{ ref('b') }}",
    'select n as next from main.extra',
  ],
  'models/extra.sql': [null, 'select 1 as n', 'select 1 as other'],
  'models/c.yml': [
    'models: [{name: c, columns: [{name: next, tests: [own]}]}]',
    'macros: [{name: hide, meta: {mask: true}}]',
  ],
  'tests/generic/own.sql': ['next', 'gone'].map(
    (name) => `{% test own(model, column_name) %}select ${name} from {{ model }}{% endtest %}`,
  ),
  'macros/hide.sql': [macro('hide', 'md5({{ x }})'), macro('hide', 'length({{ x }}, 1, 2)')],
  'macros/name.sql': [macro('name', 'id'), macro('name', 'nothing')],
};

/** Each way in which a node's result can change while its own file doesn't, as files with the numbers of their texts. */
const TOUR =
  `s.yml 1, c.yml 1, c.yml 0, s.yml 2, s.yml 0, hide.sql 1, hide.sql 0, own.sql 1, own.sql 0, alias.yml 1, alias.yml 0,
  k.csv 2, k.csv 0, a.sql 2, outside.csv 1, a.sql 0, c.sql 1, project.yml 1, c.sql 2, name.sql 1, c.sql 4, extra.sql 1,
  extra.sql 2, c.sql 3, extra.sql 0`
    .split(/,\s+/)
    .map((step) => {
      const [name, version] = step.split(' ');
      const path = Object.keys(VERSIONS).find((each) => basename(each) === name)!;
      return { [path]: VERSIONS[path][Number(version)] };
    });

const newProject = () =>
  new TestProject(Object.fromEntries(Object.entries(VERSIONS).map(([name, [text]]) => [name, text])));

test('after any saves, a check with the cache says what one without it says', async () => {
  const saves = Object.entries(VERSIONS).flatMap(([name, texts]) => texts.map((text) => ({ [name]: text })));
  const outputs = new Set<string>();
  const property = fc.asyncProperty(
    fc.array(fc.constantFrom(...saves), { minLength: 10, maxLength: 10 }),
    async (steps) => {
      const project = newProject();
      await project.ok('check');
      for (const files of steps) {
        const cached = await project.write(files).wh('check');
        expect(cached).toEqual(await project.wh('check --no-partial-parse --no-write-json'));
        outputs.add(cached.output);
      }
    },
  );
  const { PROPERTY_SEED = 3, PROPERTY_RUNS = 2 } = process.env;
  await fc.assert(property, {
    seed: Number(PROPERTY_SEED),
    numRuns: Number(PROPERTY_RUNS),
    examples: [[TOUR]],
    endOnFailure: true,
  });
  expect(outputs.size).toBeGreaterThan(9);
});

test('an edit has the node and its children checked again, and their readers only if a column has changed', async () => {
  const project = newProject();
  const checked = async () => /Nodes checked anew: (\d+)/.exec((await project.ok('check --debug')).output)?.[1];
  expect([await checked(), await checked()]).toEqual(['4', '0']);
  project.write({ 'models/a.sql': `${project.read('models/a.sql')} where id > 0` });
  expect(await checked()).toBe('2');
  project.write({ 'seeds/k.csv': 'n\n1.5' });
  expect(await checked()).toBe('4');
});
