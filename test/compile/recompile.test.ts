import fc from 'fast-check';
import { expect, test } from 'vitest';
import { manifestText } from '../../src/artifacts/manifest.ts';
import { nodeData } from '../../src/compile/node-data.ts';
import { referenceKey } from '../../src/compile/node.ts';
import { WhError } from '../../src/diagnostics/diagnostic.ts';
import { loadProject, ProjectCache } from '../../src/project/load.ts';
import { locateSetting } from '../../src/project/resolve-config.ts';
import { locateSite, parseBlocks, repr, TypedScalar } from '../../src/template/index.ts';
import { newInvocation, openWorkspace, type Workspace } from '../../src/workspace/workspace.ts';
import { TestProject, type Files } from '../support/project.ts';

const macro = (name: string, body: string) => `{% macro ${name}(a=none, b=none) %}${body}{% endmacro %}`;

/** Each file with the texts that it may have. It starts with the first. */
const VERSIONS: Record<string, (string | null)[]> = {
  'project.yml': [
    'name: shop\nvars: {n: 1}',
    'name: shop\nvars: {n: 2}',
    'name: shop\nvars: {n: 1}\nmodels: {shop: {+schema: s}}',
    '# Moved down.\nname: shop\nvars: {n: 1}\nmodels: {shop: {+schema: s}}',
    'name: shop\nvars: {n: 1}\nend_date: 2024-01-05',
  ],
  'models/a.sql': [
    'select 1',
    "{{ config(alias='z') }}",
    "{{ config(alias=env_var('ALIAS', 'a'), tags=[flags.WHICH], meta={'f': 1.0 if var('n') == 2 else 1}) }}",
    "{{ config(materialized='ephemeral') }} {{ run_date }}",
    null,
  ],
  'models/b.sql': [
    "{{ ref('a') }} {{ m() }}",
    "{{ var('n') }}",
    '{{ broken',
    "{{ source('s', 't') }} {% if execute %}{{ var('n') }} {{ env_var('ALIAS') }} {{ word() }}{% endif %}",
    "{{ config(meta={'w': adapter.config.args.which, 'd': run_date[:4]}) }}",
  ],
  'models/c.sql': ["{{ ref('b') }} {{ mask_name('x') }}", '{{ config(enabled=false) }}'],
  'models/c.yml': [
    `models: [{name: c, description: "{{ doc('d') }} {{ word() }}", columns: [{name: id, data_tests: [unique]}]}]`,
    'models: [{name: c, config: {tags: [x]}}]',
    `models: [{name: c, config: {alias: "{{ env_var('ALIAS', 'c') }}{{ var('n') }}"}, columns: [{name: id, description: "{{ doc('d') }}"}]}]`,
    `models: [{name: c, tests: [{own: {to: "ref('a')", config: {severity: "{{ 'warn' if var('n') == 2 else 'error' }}"}}}]}]`,
    'models: [{name: c, versions: [{v: 1}], columns: [{name: id, tests: [{accepted_values: {values: [1.0, 2]}}]}]}]',
    null,
  ],
  'models/s.yml': [
    'sources: [{name: s, tables: [{name: t, columns: [{name: id, tests: [not_null]}]}]}]',
    `sources: [{name: s, schema: "s{{ var('n') }}", tags: [x], tables: [{name: t, tests: [{own: {to: 1}}]}]}]`,
    `snapshots: [{name: t, relation: "ref('c')", config: {unique_key: id, strategy: check, check_cols: all}}]`,
  ],
  'tests/generic/own.sql': [
    '{% test own(model, to) %}{{ to }}{% endtest %}',
    "{% test own(model, to) %}{{ config(tags='own') }}{% endtest %}",
  ],
  'seeds/k.csv': ['id\n1', 'id\n2', null],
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

/** What a command is called with. */
const CALLS = [
  { command: 'parse', env: {}, vars: undefined },
  { command: 'build', env: {}, vars: undefined },
  { command: 'parse', env: { ALIAS: 'other' }, vars: undefined },
  { command: 'parse', env: {}, vars: '{n: 2}' },
];
const startedAt = new Date('2024-02-01');

class Session {
  readonly project = new TestProject(
    Object.fromEntries(Object.entries(VERSIONS).map(([name, [text = null]]) => [name, text])),
  );
  call = CALLS[0];
  private readonly cache = new ProjectCache();

  /** As watch mode compiles. */
  save(files: Files) {
    this.project.write(files);
    this.cache.forget(Object.keys(files).map((name) => this.project.path(name)));
    return this.open(this.cache);
  }

  async open(cache: ProjectCache) {
    const { command, ...options } = this.call;
    const project = loadProject({ projectDir: this.project.root, ...options }, cache);
    return openWorkspace(project, newInvocation(command, { startedAt }));
  }
}

async function outcomeOf(work: Promise<Workspace>) {
  try {
    const workspace = await work;
    const { project, engine, graph, compiler } = workspace;
    // The first piece is the time of writing.
    const manifest = [...manifestText(workspace, new Map())].slice(1).join('');
    const nodes = [...graph.order, ...compiler.manifest.disabled].map((node) => [
      { ...node, references: node.references.map((one) => [referenceKey(one), one.site && locateSite(one.site)]) },
      nodeData(node, project, engine.dialect),
      [node.fingerprint, node.wording, node.settings, node.offset],
      Object.keys(node.config).map((name) => locateSetting(node.config, name)),
    ]);
    const shown = JSON.stringify(nodes, (_, value) => (value instanceof TypedScalar ? repr(value.value) : value));
    return { manifest, nodes: JSON.parse(shown), warnings: [...project.warnings, ...compiler.manifest.warnings] };
  } catch (error) {
    if (error instanceof WhError) return error.diagnostics;
    throw error;
  }
}

test('after any saves, a compile from memory and one from the stored cache equal a cold compile', async () => {
  const saves = Object.entries(VERSIONS).flatMap(([name, texts]) => texts.map((text) => ({ [name]: text })));
  const step = fc.record({ files: fc.constantFrom(...saves), call: fc.constantFrom(...CALLS) });
  let compiled = 0;
  const property = fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 12 }), async (steps) => {
    const session = new Session();
    for (const { files, call } of [{ files: {}, call: CALLS[0] }, ...steps]) {
      session.call = call;
      const fromMemory = await outcomeOf(session.save(files));
      const stored = new ProjectCache({ reads: true, writes: true });
      const fromDisk = await outcomeOf(session.open(stored));
      stored.save();
      const cold = await outcomeOf(session.open(new ProjectCache()));
      expect(fromMemory).toEqual(cold);
      expect(fromDisk).toEqual(cold);
      if ('nodes' in cold) compiled++;
    }
  });
  const { PROPERTY_SEED = 7, PROPERTY_RUNS = 15 } = process.env;
  await fc.assert(property, { seed: Number(PROPERTY_SEED), numRuns: Number(PROPERTY_RUNS) });
  expect(compiled).toBeGreaterThan(5 * Number(PROPERTY_RUNS));
});

test('the outline of the library finds each macro that the parser does', async () => {
  const { project, compiler } = await new Session().save({});
  const parsed = project.packages.at(-1)!.files.macros.flatMap((file) => parseBlocks(file).map(({ text }) => text));
  const outlined = compiler.manifest.macros().filter(({ inLibrary }) => inLibrary);
  expect(outlined.map(({ text }) => text)).toEqual(parsed);
});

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
