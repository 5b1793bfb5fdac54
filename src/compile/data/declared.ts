// The nodes that YAML alone defines, in dbt's shape.
import type { Dialect } from '../../engine/engine.ts';
import { isData } from '../../project/data.ts';
import type { Project } from '../../project/project.ts';
import type { Fixture } from '../../project/properties.ts';
import { writtenSettings } from '../../project/resolve-config.ts';
import { configData, nones } from '../config-data.ts';
import type { ExposureNode, SourceNode, UnitTestNode } from '../node.ts';
import { columnsData } from './columns.ts';
import { identityData, refData, sourcesFirst, type PossiblyLinked } from './identity.ts';
import { metricId } from './semantic.ts';

type Data = Record<string, unknown>;

function common(node: PossiblyLinked): Data {
  const { kind, packageName, name, file, id, fqn, description } = node;
  return { ...identityData(kind, packageName, name, file), unique_id: id, fqn, description, config: configData(node) };
}

const UNSET_EXTERNAL = nones('location file_format row_format tbl_properties partitions');

export function sourceData(node: PossiblyLinked<SourceNode>, project: Project, dialect: Dialect): Data {
  const { table, config, relation } = node;
  const data = common(node);
  return Object.assign(data, {
    database: relation.database ?? project.targetContext['database'] ?? null,
    schema: relation.schema,
    path: node.file.packagePath,
    source_name: node.sourceName,
    source_description: table.sourceDescription,
    loader: table.loader,
    identifier: relation.name,
    quoting: { ...nones('database schema identifier column'), ...table.quoting },
    loaded_at_field: config.loaded_at_field ?? null,
    loaded_at_query: config.loaded_at_query ?? null,
    freshness: isData(data['config']) ? data['config']['freshness'] : null,
    external: table.external ? { ...UNSET_EXTERNAL, ...table.external } : null,
    columns: columnsData(node.columns),
    meta: config.meta,
    source_meta: table.sourceMeta,
    tags: node.tags,
    patch_path: null,
    unrendered_config: writtenSettings(config),
    relation_name: dialect.relationName(relation),
    unrendered_database: table.database ?? null,
    unrendered_schema: table.schema === node.sourceName ? null : table.schema,
  });
}

export function exposureData(node: PossiblyLinked<ExposureNode>, project: Project): Data {
  const { references = [], parents = [], config } = node;
  const { type, owner, label = null, url = null, maturity = null, dependsOn } = node.definition;
  const metrics = dependsOn.flatMap((text) => /^\s*metric\(.*['"]([^'"]+)['"]\s*\)/.exec(text)?.[1] ?? []);
  const metricIds = metrics.flatMap((name) => metricId(project, name) ?? []);
  return Object.assign(common(node), {
    type,
    owner: { email: null, name: null, ...owner },
    label,
    maturity,
    meta: config.meta,
    tags: node.tags,
    unrendered_config: writtenSettings(config),
    url,
    depends_on: { macros: [], nodes: [...sourcesFirst(parents), ...metricIds] },
    refs: references.filter(({ sourceName }) => sourceName === undefined).map(refData),
    sources: references.flatMap(({ name, sourceName }) => (sourceName ? [[sourceName, name]] : [])),
    metrics: metrics.map((name) => [name]),
  });
}

export function unitTestData(node: PossiblyLinked<UnitTestNode>, project: Project): Data {
  const { model, given, expect, overrides } = node.definition;
  const filled = (fixture: Fixture): Data => ({ rows: null, fixture: null, ...fixture });
  return Object.assign(common(node), {
    model,
    given: given.map(filled),
    expect: filled(expect),
    overrides: Object.values(overrides).some((values) => Object.keys(values).length > 0) ? overrides : null,
    depends_on: { macros: [], nodes: node.parents ?? [] },
    schema: project.target.schema,
  });
}
