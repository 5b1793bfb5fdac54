import { hash } from 'node:crypto';
import type { Dialect } from '../engine/engine.ts';
import { seedChecksum, sourceChecksum } from '../project/checksum.ts';
import type { Project } from '../project/project.ts';
import type { ColumnProperties, Constraint } from '../project/properties.ts';
import { writtenSettings } from '../project/resolve-config.ts';
import { fromJs, type Dict } from '../template/index.ts';
import { configData, withUnsetSettings } from './config-data.ts';
import { isEphemeral, type Description, type ModelNode, type Node, type SourceNode, type TestNode } from './node.ts';
import type { Setup } from './setup.ts';

type Data = Record<string, unknown>;

/** Before the project is linked, a node has no parents. */
type Subject = Description & Partial<Pick<Node, 'parents' | 'references' | 'macros'>>;

/** A node as plain data in dbt's shape, as manifest.json holds it. */
export function nodeData(node: Subject, project: Project, dialect: Dialect): Data {
  const { config, file, references = [] } = node;
  const settings = configData(node);
  const data: Data = {
    unique_id: node.id,
    resource_type: node.kind,
    name: node.name,
    package_name: node.packageName,
    path: node.kind === 'source' ? file.packagePath : [...file.folders, file.packagePath.split('/').at(-1)].join('/'),
    original_file_path: file.packagePath,
    fqn: node.fqn,
    config: settings,
    metrics: [],
    unrendered_config: writtenSettings(config),
    tags: node.tags,
    meta: config.meta,
    group: config.group ?? null,
    description: node.description,
    depends_on: { macros: node.macros ?? [], nodes: node.parents ?? [] },
    refs: references
      .filter(({ sourceName }) => sourceName === undefined)
      .map(({ name, packageName, version }) => ({ name, package: packageName ?? null, version: versionData(version) })),
    sources: references.flatMap(({ name, sourceName }) => (sourceName === undefined ? [] : [[sourceName, name]])),
  };
  if (node.kind === 'unit_test') {
    const { model, given, expect, overrides } = node.definition;
    return Object.assign(data, { model, given, expect, overrides });
  }
  if (node.kind === 'exposure') {
    const { type, owner, label = null, url = null, maturity = null } = node.definition;
    return Object.assign(data, { type, owner, label, url, maturity });
  }
  Object.assign(data, {
    database: node.relation.database ?? project.targetContext['database'] ?? null,
    schema: node.relation.schema,
    relation_name: isStored(node) ? dialect.relationName(node.relation) : null,
    columns: Object.fromEntries(
      ('columns' in node ? node.columns : []).map((column) => [column.name, columnData(column)]),
    ),
  });
  if (node.kind === 'source') return Object.assign(data, sourceData(node), { freshness: settings['freshness'] });
  const code = node.code.trim();
  Object.assign(data, {
    alias: node.relation.name,
    language: file.path.endsWith('.py') ? 'python' : 'sql',
    raw_code: code,
    patch_path: node.describedAt ?? null,
    checksum: {
      name: 'sha256',
      checksum: node.kind === 'seed' ? seedChecksum(file) : hash('sha256', code),
    },
    docs: settings['docs'],
    contract: settings['contract'],
  });
  if (node.kind === 'seed') return data;
  return Object.assign(data, node.kind === 'test' ? testData(node) : modelData(node));
}

/** What templates see as `model`, in `graph`, and as the `node` of a naming macro. */
export function nodeValue(node: Subject, { project, engine }: Setup): Dict {
  return fromJs(withUnsetSettings(nodeData(node, project, engine.dialect))) as Dict;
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
    constraints,
    config: { meta, tags },
  };
}

function modelData(node: Description<ModelNode>): Data {
  return {
    access: node.config.access ?? 'protected',
    constraints: node.constraints,
    primary_key: primaryKeyOf(node),
    version: versionData(node.version),
    latest_version: versionData(node.latestVersion),
    deprecation_date: node.deprecationDate ?? null,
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

function testData({ generic, subject, relation }: Description<TestNode>): Data {
  if (!generic) return {};
  return {
    test_metadata: {
      name: generic.name,
      namespace: generic.namespace ?? null,
      kwargs: Object.assign({ model: generic.model }, generic.arguments),
    },
    path: `${relation.name}.sql`,
    column_name: generic.column ?? null,
    attached_node: subject?.startsWith('source.') ? null : subject,
  };
}
