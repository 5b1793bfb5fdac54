import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nodeData } from '../../src/compile/node-data.ts';
import { WhError } from '../../src/diagnostics/diagnostic.ts';
import { loadProject, ProjectCache } from '../../src/project/load.ts';
import { newInvocation, openWorkspace, type Workspace } from '../../src/workspace/workspace.ts';
import { TestProject, type Files } from '../support/project.ts';

const macro = (name: string, body: string) => `{% macro ${name}(a=none, b=none) %}${body}{% endmacro %}`;

/** Each file with the texts that it may have. It starts with the first. */
const VERSIONS: Record<string, (string | null)[]> = {
  'project.yml': [
    'name: shop\nvars: {n: 1}',
    'name: shop\nvars: {n: 2}',
    'name: shop\nvars: {n: 1}\nmodels: {shop: {+schema: s}}',
  ],
  'models/a.sql': [
    'select 1',
    "{{ config(alias='z') }}",
    "{{ config(materialized='ephemeral') }} {{ run_date }}",
    null,
  ],
  'models/b.sql': ["{{ ref('a') }} {{ m() }}", "{{ var('n') }}", '{{ broken'],
  'models/c.sql': ["{{ ref('b') }} {{ mask_name('x') }}", '{{ config(enabled=false) }}'],
  'models/c.yml': [
    `models: [{name: c, description: "{{ doc('d') }} {{ word() }}", columns: [{name: id, data_tests: [unique]}]}]`,
    'models: [{name: c, config: {tags: [x]}}]',
    null,
  ],
  'models/d.md': ['{% docs d %}one{% enddocs %}', '{% docs d %}two{% enddocs %}'],
  'macros/m.sql': [macro('m', '1'), macro('m', "{{ config(materialized='table') }}")],
  'macros/word.sql': [macro('word', 'one'), macro('word', 'two')],
  'macros/own.sql': [
    null,
    macro('mask_name', '{{ run_date }}'),
    macro('generate_schema_name', '{{ word() }}'),
    macro('default__test_unique', ''),
  ],
};

class Session {
  readonly project = new TestProject(
    Object.fromEntries(Object.entries(VERSIONS).map(([name, [text = null]]) => [name, text])),
  );
  private readonly cache = new ProjectCache();
  private readonly invocation = newInvocation('watch');
  private last: Workspace | undefined;

  async save(files: Files) {
    this.project.write(files);
    this.cache.forget(Object.keys(files).map((name) => this.project.path(name)));
    this.last = await openWorkspace(
      loadProject({ projectDir: this.project.root, env: {} }, this.cache),
      this.invocation,
      this.last,
    );
    return this.last;
  }

  async cold() {
    return openWorkspace(loadProject({ projectDir: this.project.root, env: {} }), this.invocation);
  }
}

async function outcomeOf(work: Promise<Workspace>) {
  try {
    const { project, engine, graph, compiler } = await work;
    const nodes = graph.order.map((node) => [
      nodeData(node, project, engine.dialect),
      node.fingerprint,
      node.reads,
      'scope' in node && node.scope,
    ]);
    return { nodes, warnings: compiler.manifest.warnings };
  } catch (error) {
    if (error instanceof WhError) return error.diagnostics;
    throw error;
  }
}

test('after any saves, a recompile equals a cold compile', async () => {
  const saves = Object.entries(VERSIONS).flatMap(([name, texts]) => texts.map((text) => ({ [name]: text })));
  const property = fc.asyncProperty(
    fc.array(fc.constantFrom(...saves), { minLength: 8, maxLength: 12 }),
    async (sequence) => {
      const session = new Session();
      for (const files of [{}, ...sequence]) {
        expect(await outcomeOf(session.save(files))).toEqual(await outcomeOf(session.cold()));
      }
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 15 });
}, 60_000);

test.each<[Files, string[]]>([
  [{ 'models/a.sql': 'select 2' }, ['a']],
  [{ 'models/a.sql': "{{ config(alias='z') }}" }, ['a', 'b']],
  [{ 'macros/m.sql': macro('m', '2') }, ['b']],
  [{ 'models/new.sql': 'select 1' }, ['new']],
])('a save of %j makes new nodes only of %j', async (files, expected) => {
  const session = new Session();
  const before = new Set((await session.save({})).graph.order);
  const after = (await session.save(files)).graph.order;
  expect(after.filter((node) => !before.has(node)).map(({ name }) => name)).toEqual(expected);
});
