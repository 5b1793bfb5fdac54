// dbt's semantic layer in dbt's shape. wh doesn't query it, but packages that audit a project read it from `graph`.
import { isData, type Data } from '../../project/data.ts';
import type { Project } from '../../project/project.ts';
import type { SemanticEntry } from '../../project/properties.ts';
import { nones } from '../config-data.ts';
import { callsIn } from '../written-calls.ts';
import { identityData, refData } from './identity.ts';
import { filterData, metricParameters } from './metric-parameters.ts';
import { mappingsIn, mapping, shaped } from './shaped.ts';

export interface Lookups {
  readonly project: Project;
  /** The node that a semantic model is declared on, in dbt's shape. */
  modelOf(entry: Owned): Data | undefined;
  describe(entry: Owned, text: string): string;
}

type Owned = SemanticEntry & { readonly packageName: string };

const entriesByProject = new WeakMap<Project, readonly Owned[]>();

function entriesOf(project: Project): readonly Owned[] {
  const entries =
    entriesByProject.get(project) ??
    project.packages.flatMap(({ name: packageName, properties }) =>
      properties.semantic.flatMap((entry) => [entry, ...impliedMetrics(entry)]).map((one) => ({ ...one, packageName })),
    );
  entriesByProject.set(project, entries);
  return entries;
}

/** A measure with `create_metric` is a metric too. */
function impliedMetrics(entry: SemanticEntry): SemanticEntry[] {
  const measures = mappingsIn(entry.written['measures']).filter((measure) => measure['create_metric'] === true);
  return measures.map(({ name, label = name, expr = name, description }) => ({
    ...entry,
    kind: 'metric',
    name: String(name),
    written: {
      label,
      type: 'simple',
      type_params: { measure: name, expr },
      description: description ?? `Metric created from measure ${String(name)}`,
    },
  }));
}

function idOf({ kind, packageName, name }: Owned): string {
  return `${kind}.${packageName}.${name}`;
}

function metricNamed(project: Project, name: unknown): Owned | undefined {
  return entriesOf(project).find((entry) => entry.kind === 'metric' && entry.name === name);
}

export function metricId(project: Project, name: unknown): string | undefined {
  const metric = metricNamed(project, name);
  return metric && idOf(metric);
}

export function semanticData(kind: SemanticEntry['kind'], lookups: Lookups): Data[] {
  const own = { semantic_model: semanticModelData, metric: metricData, saved_query: savedQueryData }[kind];
  return entriesOf(lookups.project)
    .filter((entry) => entry.kind === kind)
    .map((entry) => {
      const { packageName, name, file, written } = entry;
      const { description, label = null } = written;
      const config = { enabled: true, group: null, meta: written['meta'] ?? {}, ...mapping(written['config']) };
      return {
        ...identityData(kind, packageName, name, file),
        fqn: [packageName, ...file.folders, name],
        description: typeof description === 'string' ? lookups.describe(entry, description) : null,
        label,
        metadata: null,
        config,
        unrendered_config: mapping(written['config']),
        group: config.group,
        refs: [],
        ...own(entry, config, lookups),
      };
    });
}

const PART = { ...nones('name description label expr'), config: { meta: {} } };
const MEASURE = { ...PART, ...nones('agg agg_params non_additive_dimension agg_time_dimension'), create_metric: false };
const DIMENSION = { ...PART, ...nones('type type_params metadata'), is_partition: false };

function measureData(written: Data): Data {
  const { expr, agg_params: parameters, non_additive_dimension: dimension } = written;
  const percentile = { percentile: null, use_discrete_percentile: false, use_approximate_percentile: false };
  return {
    ...shaped(MEASURE, written),
    create_metric: false,
    expr: typeof expr === 'number' || typeof expr === 'boolean' ? String(expr) : (expr ?? null),
    agg_params: isData(parameters) ? shaped(percentile, parameters) : null,
    non_additive_dimension: isData(dimension) ? { window_groupings: [], ...dimension } : null,
  };
}

function semanticModelData(entry: Owned, _config: Data, lookups: Lookups): Data {
  const { model, defaults = null, entities, measures, dimensions, primary_entity = null } = entry.written;
  const node = lookups.modelOf(entry);
  const { alias, schema, database, relation_name, unique_id } = node ?? {};
  const withTimeParameters = (dimension: Data): Data =>
    isData(dimension['type_params'])
      ? { ...dimension, type_params: { validity_params: null, ...dimension['type_params'] } }
      : dimension;
  return {
    model,
    node_relation: node ? { alias, schema_name: schema, database, relation_name: relation_name ?? '' } : null,
    defaults,
    entities: mappingsIn(entities).map((entity) => shaped({ ...PART, ...nones('type role') }, entity)),
    measures: mappingsIn(measures).map(measureData),
    dimensions: mappingsIn(dimensions).map((dimension) => withTimeParameters(shaped(DIMENSION, dimension))),
    primary_entity,
    depends_on: { macros: [], nodes: node ? [unique_id] : [] },
    refs: callsIn(String(model)).map(refData),
  };
}

function metricData({ written, name }: Owned, config: Data, { project }: Lookups): Data {
  const { type, filter, time_granularity = null, description, label = name } = written;
  const { data, measures, metrics } = metricParameters(written);
  const holders = measures.flatMap(
    (measure) =>
      entriesOf(project).find((other) =>
        mappingsIn(other.written['measures']).some((one) => one['name'] === measure['name']),
      ) ?? [],
  );
  const parents = [...holders.map(idOf), ...metrics.flatMap((metric) => metricId(project, metric) ?? [])];
  return {
    ...(typeof description !== 'string' && { description: '' }),
    label,
    type: String(type).toLowerCase(),
    type_params: { ...data, input_measures: inputMeasures(project, written, new Set()) },
    filter: filterData(filter),
    time_granularity,
    meta: config['meta'],
    tags: [],
    sources: [],
    metrics: [],
    depends_on: { macros: [], nodes: [...new Set(parents)] },
  };
}

/** Its own, and those of the metrics that it is made from. */
function inputMeasures(project: Project, written: Data, seen: Set<Data>): Data[] {
  if (seen.has(written)) return [];
  seen.add(written);
  const { measures, metrics } = metricParameters(written);
  const inputs = metrics.flatMap((name) => metricNamed(project, name) ?? []);
  return [...measures, ...inputs.flatMap((input) => inputMeasures(project, input.written, seen))];
}

function savedQueryData({ written }: Owned, config: Data, { project }: Lookups): Data {
  const { metrics = [], group_by = [], where, order_by = [], limit = null } = mapping(written['query_params']);
  const exportSettings = nones('export_as schema_name alias database');
  return {
    query_params: { metrics, group_by, where: filterData(where), order_by, limit },
    exports: mappingsIn(written['exports']).map(({ name, config: own }) => ({
      name,
      config: shaped(exportSettings, { ...config, ...mapping(own), schema_name: mapping(own)['schema'] }),
      unrendered_config: mapping(own),
    })),
    config: { export_as: null, schema: null, cache: { enabled: false }, ...config },
    depends_on: { macros: [], nodes: [metrics].flat().flatMap((name) => metricId(project, name) ?? []) },
    tags: [written['tags'] ?? []].flat(),
  };
}
