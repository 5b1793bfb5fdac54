// Nodes as plain data in dbt's shape, for manifest.json, and for `graph` and `model` in templates.
import { hash } from 'node:crypto';
import type { Dialect } from '../engine/engine.ts';
import { seedChecksum } from '../project/checksum.ts';
import { isData, omit } from '../project/data.ts';
import type { Project } from '../project/project.ts';
import { TEST_SETTINGS } from '../project/properties/tests.ts';
import { calledSettings, writtenSettings } from '../project/resolve-config.ts';
import { fromJs, repr, type Dict } from '../template/index.ts';
import { configData, DEFAULT_SETTINGS, nones, STORED_DEFAULTS } from './config-data.ts';
import { columnsData, modelConstraintData, primaryKeyOf } from './data/columns.ts';
import { exposureData, sourceData, unitTestData } from './data/declared.ts';
import { refData, searchedPath, sourcesFirst, versionData, type PossiblyLinked } from './data/identity.ts';
import {
  isEphemeral,
  isPython,
  type NodeDescription,
  type ModelNode,
  type Node,
  type SeedNode,
  type TestNode,
} from './node.ts';
import type { Setup } from './setup.ts';

type Data = Record<string, unknown>;

/** As manifest.json holds it. What its kind lacks is undefined. */
export function nodeData(node: PossiblyLinked, project: Project, dialect: Dialect): Data {
  if (node.kind === 'source') return sourceData(node, project, dialect);
  if (node.kind === 'exposure') return exposureData(node, project);
  return node.kind === 'unit_test' ? unitTestData(node, project) : codedNodeData(node, project, dialect);
}

function codedNodeData(
  node: PossiblyLinked<ModelNode | SeedNode | TestNode>,
  project: Project,
  dialect: Dialect,
): Data {
  const { kind, config, file, relation, references = [], parents = [] } = node;
  const settings = configData(node);
  const selecting = node.kind === 'seed' ? undefined : node;
  const model = node.kind === 'model' ? node : undefined;
  const generic = node.kind === 'test' ? node.generic : undefined;
  const subject = node.kind === 'test' && generic ? node.subject : undefined;
  const code = kind === 'snapshot' ? node.code : node.code.trim();
  const macros = calledMacros(node);
  const isInYaml = kind === 'snapshot' && !file.path.endsWith('.sql');
  const folder = kind === 'analysis' ? 'analysis/' : '';
  // One literal, because an object that grows this large in steps is several times as slow to make and to print.
  return {
    database: relation.database ?? project.targetContext['database'] ?? null,
    schema: relation.schema,
    name: node.name,
    resource_type: kind,
    package_name: node.packageName,
    path: generic ? `${relation.name}.sql` : folder + searchedPath(file) + (isInYaml ? `/${node.name}.sql` : ''),
    original_file_path: file.packagePath,
    unique_id: node.id,
    fqn: node.fqn,
    alias: relation.name,
    checksum: generic
      ? { name: 'none', checksum: '' }
      : { name: 'sha256', checksum: kind === 'seed' ? seedChecksum(file) : hash('sha256', file.text.trim()) },
    config: settings,
    tags: node.tags,
    description: node.description,
    columns: node.kind === 'test' ? {} : columnsData(node.columns),
    meta: config.meta,
    group: config.group ?? null,
    docs: settings['docs'] ?? STORED_DEFAULTS.docs,
    patch_path: node.describedAt ?? (isInYaml ? `${node.packageName}://${file.packagePath}` : null),
    unrendered_config: inDbtSpelling(writtenSettings(config), generic),
    relation_name: isStored(node) ? dialect.relationName(relation) : null,
    raw_code: generic ? genericTestCode(node, generic) : code,
    root_path: selecting ? undefined : project.packages.find(({ name }) => name === node.packageName)?.root,
    language: selecting && (isPython(node) ? 'python' : 'sql'),
    refs: selecting && references.filter(({ sourceName }) => sourceName === undefined).map(refData),
    sources: selecting && references.flatMap(({ name, sourceName }) => (sourceName ? [[sourceName, name]] : [])),
    metrics: selecting && [],
    depends_on: selecting ? { macros, nodes: sourcesFirst(parents) } : { macros },
    contract: selecting && { ...STORED_DEFAULTS.contract, ...config.contract, checksum: null },

    access: model && (config.access ?? 'protected'),
    constraints: model?.constraints.map(modelConstraintData),
    version: model && versionData(model.version),
    latest_version: model && versionData(model.latestVersion),
    deprecation_date: model && (model.deprecationDate === undefined ? null : isoMoment(model.deprecationDate)),
    primary_key: model && primaryKeyOf(model),
    time_spine: model && (isData(model.timeSpine) ? { custom_granularities: [], ...model.timeSpine } : null),

    column_name: generic && (generic.column ?? null),
    file_key_name: subject?.replace(/^(\w+)\.[^.]+\.([^.]+).*/, '$1s.$2'),
    attached_node: subject?.startsWith('source.') ? null : subject,
    test_metadata: generic && {
      name: generic.name,
      kwargs: { ...generic.arguments, model: generic.model },
      namespace: generic.namespace ?? null,
    },
  };
}

/** Only those that the node calls itself, and not those that they call. */
function calledMacros(node: PossiblyLinked): readonly string[] {
  if (node.kind !== 'test' || !node.generic) return node.calledMacros ?? [];
  const { name } = node.generic;
  const own = node.calledMacros ?? node.macros ?? [];
  const isPlain = /^(unique|not_null)$/.test(name) && own[0]?.startsWith('macro.dbt.');
  return isPlain ? own : [...new Set([...own, 'macro.dbt.get_where_subquery'])];
}

function inDbtSpelling(written: Readonly<Data>, generic?: TestNode['generic']): Readonly<Data> {
  if (generic) return 'group' in written ? omit(written, ['group']) : written;
  if (!('pre_hook' in written || 'post_hook' in written)) return written;
  return Object.fromEntries(Object.entries(written).map(([name, value]) => [name.replace(/_hook$/, '-hook'), value]));
}

/** The template that dbt makes of a test in YAML. */
function genericTestCode({ config }: NodeDescription, generic: NonNullable<TestNode['generic']>): string {
  const spelt = (value: unknown): string =>
    typeof value === 'string' ? `"${value.replaceAll('"', '\\"')}"` : repr(fromJs(value));
  const called = calledSettings(config);
  const names = new Set([...TEST_SETTINGS.filter((name) => name in called), ...Object.keys(called)]);
  const settings = [...names].map((name) => `${name}=${spelt(called[name])}`);
  const macro = `${generic.namespace === undefined ? '' : `${generic.namespace}.`}test_${generic.name}`;
  return `{{ ${macro}(**_dbt_generic_test_kwargs) }}${settings.length > 0 ? `{{ config(${settings.join(',')}) }}` : ''}`;
}

/** With a time and an offset, both of which the user may leave out. */
function isoMoment(written: string): string {
  const [, day, time = '00:00:00', offset = 'Z'] = /^(\S{10})(?:[ T]([\d:.]+))?\s*(Z|[-+][\d:]+)?$/.exec(written) ?? [];
  return day === undefined ? written : `${day}T${time}${offset.replace('Z', '+00:00')}`;
}

function isStored(node: NodeDescription): boolean {
  if (node.kind === 'test')
    return node.config.store_failures === true || ['table', 'view'].includes(node.config.store_failures_as ?? '');
  return node.kind !== 'analysis' && !isEphemeral(node);
}

const UNSET_IN_ALL = { build_path: null, unrendered_config_call_dict: {}, doc_blocks: [] };
const UNSET_IN_SELECTS = { ...UNSET_IN_ALL, functions: [], compiled_path: null };

/** What the manifest leaves out. Templates get it, since None and undefined differ there. */
const UNSET: Partial<Record<Node['kind'], Readonly<Data>>> = {
  model: { ...UNSET_IN_SELECTS, ...nones('defer_relation batch') },
  snapshot: { ...UNSET_IN_SELECTS, defer_relation: null },
  seed: { ...UNSET_IN_ALL, defer_relation: null },
  analysis: UNSET_IN_SELECTS,
  test: UNSET_IN_SELECTS,
  source: { doc_blocks: [] },
};

/** What templates see as `model`, in `graph`, and as the `node` of a naming macro. */
export function nodeValue(node: PossiblyLinked, setup: Pick<Setup, 'project' | 'engine' | 'invocation'>): Dict {
  const data = Object.assign(nodeData(node, setup.project, setup.engine.dialect), UNSET[node.kind]);
  data['config'] = { ...DEFAULT_SETTINGS[node.kind], ...(data['config'] as Data) };
  data['created_at'] = setup.invocation.startedAt.getTime() / 1000;
  if ('alias' in data) data['config_call_dict'] = inDbtSpelling(calledSettings(node.config));
  return fromJs(new Map(Object.entries(data).filter(([, value]) => value !== undefined))) as Dict;
}
