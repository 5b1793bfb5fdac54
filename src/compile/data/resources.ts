// What a manifest and `graph` hold besides wh's nodes.
import { hash } from 'node:crypto';
import { Problems } from '../../diagnostics/diagnostic.ts';
import type { Data } from '../../project/data.ts';
import type { Package } from '../../project/project.ts';
import { hasJinja } from '../../template/index.ts';
import { nones, STORED_DEFAULTS } from '../config-data.ts';
import type { Linked } from '../link/link.ts';
import { nodeData } from '../node-data.ts';
import { Docs } from '../parse/docs.ts';
import type { Setup } from '../setup.ts';
import { callsIn, macrosCalledIn } from '../written-calls.ts';
import { identityData } from './identity.ts';
import { semanticData, type Lookups } from './semantic.ts';

/** Each section by `unique_id`. The project's hooks are listed with the nodes. */
export type OtherResources = Readonly<
  Record<'hooks' | 'groups' | 'metrics' | 'semantic_models' | 'saved_queries', Readonly<Record<string, Data>>>
>;

export function otherResources(setup: Setup, linked: Linked): OtherResources {
  const { packages } = setup.project;
  const lookups = lookupsOf(setup, linked);
  const byId = (entries: readonly Data[]): Record<string, Data> =>
    Object.fromEntries(entries.map((entry) => [String(entry['unique_id']), entry]));
  const created = (entries: readonly Data[]): Record<string, Data> =>
    byId(entries.map((entry) => ({ ...entry, created_at: setup.invocation.startedAt.getTime() / 1000 })));
  return {
    hooks: created(packages.flatMap((owner) => hooksData(setup, owner))),
    groups: byId(packages.flatMap(groupsData)),
    metrics: created(semanticData('metric', lookups)),
    semantic_models: created(semanticData('semantic_model', lookups)),
    saved_queries: created(semanticData('saved_query', lookups)),
  };
}

function lookupsOf(setup: Setup, { names }: Linked): Lookups {
  const { project, engine } = setup;
  const problems = new Problems();
  let docs: Docs | undefined;
  return {
    project,
    modelOf({ written, packageName }) {
      const [reference] = callsIn(String(written['model']));
      const node = reference && problems.attempt(() => names.find(reference, packageName));
      return node && nodeData(node, project, engine.dialect);
    },
    describe: ({ packageName, place }, text) =>
      hasJinja(text) ? (docs ??= new Docs(setup, problems)).describe(text, packageName, place, problems) : text,
  };
}

function groupsData({ name: packageName, properties }: Package): Data[] {
  return properties.groups.map(({ name, owner, description, file }) => ({
    ...identityData('group', packageName, name, file),
    owner: { email: null, name: null, ...owner },
    description: description || null,
    config: { meta: {} },
  }));
}

export function hooksData({ project, macros }: Setup, { name: packageName, onRunStart, onRunEnd }: Package): Data[] {
  return Object.entries({ 'on-run-start': onRunStart, 'on-run-end': onRunEnd }).flatMap(([moment, hooks]) =>
    hooks.map(({ sql, place }, index) => {
      const name = `${packageName}-${moment}-${index}`;
      return {
        database: project.target.database ?? null,
        schema: project.target.schema,
        name,
        resource_type: 'operation',
        package_name: packageName,
        path: `hooks/${name}.sql`,
        original_file_path: `./${place.file.path.split('/').at(-1)}`,
        unique_id: `operation.${packageName}.${name}`,
        fqn: [packageName, 'hooks', name],
        alias: name,
        checksum: { name: 'sha256', checksum: hash('sha256', place.file.text.trim()) },
        config: STORED_DEFAULTS,
        tags: [moment],
        description: '',
        ...nones('group patch_path build_path relation_name compiled_path'),
        ...Object.fromEntries(EMPTY_MAPPINGS.map((key) => [key, {}])),
        ...Object.fromEntries(EMPTY_LISTS.map((key) => [key, []])),
        docs: STORED_DEFAULTS.docs,
        raw_code: sql,
        language: 'sql',
        depends_on: { macros: macrosCalledIn(sql, macros, packageName), nodes: [] },
        contract: { ...STORED_DEFAULTS.contract, checksum: null },
        index,
      };
    }),
  );
}

const EMPTY_MAPPINGS = ['columns', 'meta', 'unrendered_config', 'config_call_dict', 'unrendered_config_call_dict'];
const EMPTY_LISTS = ['doc_blocks', 'refs', 'sources', 'metrics', 'functions'];
