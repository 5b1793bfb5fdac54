import { hash } from 'node:crypto';
import type { Dialect } from '../engine/engine.ts';
import { seedChecksum, sourceChecksum } from '../project/checksum.ts';
import type { Project } from '../project/project.ts';
import type { ColumnProperties, Constraint } from '../project/properties.ts';
import { writtenSettings } from '../project/resolve-config.ts';
import { fromJs, type Dict } from '../template/index.ts';
import { configData, withUnsetSettings } from './config-data.ts';
import {
  hasRelation,
  isEphemeral,
  type Description,
  type ModelNode,
  type Node,
  type Reference,
  type SourceNode,
} from './node.ts';
import type { Setup } from './setup.ts';

type Data = Record<string, unknown>;

/** Before the project is linked, a node has no parents. */
type Subject = Description & Partial<Pick<Node, 'parents' | 'references' | 'macros'>>;

/** A node as plain data in dbt's shape, as manifest.json holds it. What its kind lacks is undefined. */
export function nodeData(node: Subject, project: Project, dialect: Dialect): Data {
  const { kind, config, file, references = [] } = node;
  const settings = configData(node);
  const stored = hasRelation(node) ? node : undefined;
  const coded = stored?.kind === 'source' ? undefined : stored;
  const model = coded?.kind === 'seed' || coded?.kind === 'test' ? undefined : coded;
  const test = coded?.kind === 'test' ? coded : undefined;
  const generic = test?.generic;
  const code = node.code.trim();
  // One literal, because an object that grows this large in steps is several times as slow to make and to print.
  const data: Data = {
    unique_id: node.id,
    resource_type: kind,
    name: node.name,
    package_name: node.packageName,
    path: generic ? `${test.relation.name}.sql` : pathOf(node),
    original_file_path: file.packagePath,
    patch_path: node.describedAt ?? null,
    fqn: node.fqn,
    config: settings,
    unrendered_config: writtenSettings(config),
    tags: node.tags,
    meta: config.meta,
    group: config.group ?? null,
    description: node.description,
    depends_on: { macros: node.macros ?? [], nodes: node.parents ?? [] },
    refs: references.filter(({ sourceName }) => sourceName === undefined).map(refData),
    sources: references
      .filter(({ sourceName }) => sourceName !== undefined)
      .map(({ name, sourceName }) => [sourceName, name]),
    metrics: [],

    database: stored && (stored.relation.database ?? project.targetContext['database'] ?? null),
    schema: stored?.relation.schema,
    relation_name: stored && (isStored(stored) ? dialect.relationName(stored.relation) : null),
    columns:
      stored &&
      (stored.kind === 'test'
        ? {}
        : Object.fromEntries(stored.columns.map((column) => [column.name, columnData(column)]))),

    alias: coded?.relation.name,
    language: coded && (file.path.endsWith('.py') ? 'python' : 'sql'),
    raw_code: coded && code,
    checksum:
      coded &&
      (generic
        ? { name: 'none', checksum: '' }
        : { name: 'sha256', checksum: kind === 'seed' ? seedChecksum(file) : hash('sha256', code) }),
    docs: settings['docs'],
    contract: settings['contract'],

    access: model && (config.access ?? 'protected'),
    constraints: model?.constraints.map(constraintData),
    time_spine: model && (model.timeSpine ?? null),
    primary_key: model && primaryKeyOf(model),
    version: model && versionData(model.version),
    latest_version: model && versionData(model.latestVersion),
    deprecation_date: model && (model.deprecationDate ?? null),

    test_metadata: generic && {
      name: generic.name,
      namespace: generic.namespace ?? null,
      kwargs: Object.assign({ model: generic.model }, generic.arguments),
    },
    column_name: generic && (generic.column ?? null),
    attached_node: generic && (test.subject?.startsWith('source.') ? null : test.subject),
  };
  if (node.kind === 'source') return Object.assign(data, sourceData(node), { freshness: settings['freshness'] });
  if (node.kind === 'unit_test') {
    const { model: tested, given, expect, overrides } = node.definition;
    return Object.assign(data, { model: tested, given, expect, overrides });
  }
  if (node.kind !== 'exposure') return data;
  const { type, owner, label = null, url = null, maturity = null } = node.definition;
  return Object.assign(data, { type, owner: { name: null, email: null, ...owner }, label, url, maturity });
}

function pathOf({ kind, file }: Description): string {
  if (kind === 'source') return file.packagePath;
  const path = [...file.folders, file.packagePath.slice(file.packagePath.lastIndexOf('/') + 1)].join('/');
  return kind === 'analysis' ? `analysis/${path}` : path;
}

function refData({ name, packageName, version }: Reference): Data {
  return { name, package: packageName ?? null, version: versionData(version) };
}

/** What templates see as `model`, in `graph`, and as the `node` of a naming macro. */
export function nodeValue(node: Subject, { project, engine }: Setup): Dict {
  const data = withUnsetSettings(nodeData(node, project, engine.dialect));
  return fromJs(new Map(Object.entries(data).filter(([, value]) => value !== undefined))) as Dict;
}

function isStored(node: Description): boolean {
  if (node.kind === 'test')
    return node.config.store_failures === true || ['table', 'view'].includes(node.config.store_failures_as ?? '');
  return node.kind !== 'analysis' && !isEphemeral(node);
}

function versionData(version: string | undefined): string | number | null {
  return version !== undefined && String(Number(version)) === version ? Number(version) : (version ?? null);
}

function columnData({ name, description, dataType, quote, meta, tags, constraints }: ColumnProperties): Data {
  return {
    name,
    description,
    data_type: dataType ?? null,
    quote: quote ?? null,
    meta,
    tags,
    constraints: constraints.map(constraintData),
    config: { meta, tags },
  };
}

function constraintData(constraint: Constraint): Data {
  return {
    name: null,
    expression: null,
    to: null,
    to_columns: [],
    warn_unenforced: true,
    warn_unsupported: true,
    ...constraint,
  };
}

/** By a constraint, or else by a column's tests. */
function primaryKeyOf({ constraints, columns }: Description<ModelNode>): readonly string[] {
  const isKey = ({ type }: Constraint): boolean => type === 'primary_key';
  const tested = (name: string, among: readonly ColumnProperties[]): ColumnProperties[] =>
    among.filter(({ tests }) => tests.some(({ testName }) => testName === name));
  const unique = tested('unique', columns);
  const candidates = [columns.filter((column) => column.constraints.some(isKey)), tested('not_null', unique), unique];
  return constraints.find(isKey)?.columns ?? candidates.find(({ length }) => length > 0)?.map(({ name }) => name) ?? [];
}

function sourceData({ table, config, relation, sourceName }: Description<SourceNode>): Data {
  return {
    source_name: sourceName,
    checksum: { name: 'sha256', checksum: sourceChecksum(table) },
    source_description: table.sourceDescription,
    identifier: relation.name,
    loader: table.loader,
    quoting: table.quoting,
    external: table.external ?? null,
    source_meta: config.meta,
    loaded_at_field: config.loaded_at_field ?? null,
    loaded_at_query: config.loaded_at_query ?? null,
  };
}
