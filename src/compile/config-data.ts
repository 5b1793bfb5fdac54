import type { NodeConfig } from '../project/config.ts';
import { omit, type Data } from '../project/data.ts';
import { writtenSettings } from '../project/resolve-config.ts';
import type { NodeDescription } from './node.ts';

/** The schema, after the target's, of the tables that keep failing rows. */
export const FAILURES_SCHEMA = 'dbt_test__audit';

/** A mapping in which each of the names, which spaces separate, is None. */
export function nones(names: string): Data {
  return Object.fromEntries(names.split(' ').map((name) => [name, null]));
}

// dbt spells out every setting, and macros read into them without looking first, as in `config.contract.enforced`.

const LABELS = { enabled: true, tags: [], meta: {} };
const NAMED = { ...LABELS, ...nones('alias schema database group') };

export const STORED_DEFAULTS = {
  ...NAMED,
  materialized: 'view',
  ...nones('incremental_strategy batch_size begin full_refresh unique_key event_time concurrent_batches'),
  lookback: 1,
  persist_docs: {},
  'post-hook': [],
  'pre-hook': [],
  quoting: {},
  column_types: {},
  on_schema_change: 'ignore',
  on_configuration_change: 'apply',
  grants: {},
  packages: [],
  docs: { show: true, node_color: null },
  contract: { enforced: false, alias_types: true },
};

const META_COLUMNS = nones('dbt_valid_to dbt_valid_from dbt_scd_id dbt_updated_at dbt_is_deleted');

/** Every setting that dbt has for a kind of node, with its value when it isn't set. */
export const DEFAULT_SETTINGS: Readonly<Record<NodeDescription['kind'], Data>> = {
  model: { ...STORED_DEFAULTS, access: 'protected', freshness: null },
  analysis: STORED_DEFAULTS,
  seed: { ...STORED_DEFAULTS, delimiter: ',', quote_columns: null },
  snapshot: {
    ...STORED_DEFAULTS,
    ...nones('strategy target_schema target_database updated_at check_cols dbt_valid_to_current'),
    snapshot_meta_column_names: META_COLUMNS,
  },
  test: { ...NAMED, schema: FAILURES_SCHEMA, ...nones('store_failures store_failures_as where limit') },
  source: { ...LABELS, ...nones('event_time freshness loaded_at_field loaded_at_query') },
  unit_test: LABELS,
  exposure: LABELS,
};

/** The manifest leaves out the defaults that are None, to stay small. */
const STATED_DEFAULTS = new Map(
  Object.entries(DEFAULT_SETTINGS).map(([kind, defaults]) => [
    kind,
    Object.fromEntries(Object.entries(defaults).filter(([, value]) => value !== null)),
  ]),
);

/** A node's settings under dbt's names. */
export function configData(node: NodeDescription): Record<string, unknown> {
  const { kind, config } = node;
  const { pre_hook: before, post_hook: after } = config;
  const data: Record<string, unknown> = Object.assign({}, STATED_DEFAULTS.get(kind));
  for (const name in config) if (name !== 'pre_hook' && name !== 'post_hook') data[name] = config[name];
  if (kind === 'test') return testSettings(node, data);
  if (kind === 'source') return { ...omit(data, ['materialized']), freshness: freshnessData(config) };
  if (kind === 'unit_test' || kind === 'exposure') return omit(data, ['materialized']);
  if (before.length > 0) data['pre-hook'] = before.map((hook) => ({ ...hook, index: null }));
  if (after.length > 0) data['post-hook'] = after.map((hook) => ({ ...hook, index: null }));
  if (config.docs) data['docs'] = { ...STORED_DEFAULTS.docs, ...config.docs };
  if (config.contract) data['contract'] = { ...STORED_DEFAULTS.contract, ...config.contract };
  if (config.snapshot_meta_column_names)
    data['snapshot_meta_column_names'] = { ...META_COLUMNS, ...config.snapshot_meta_column_names };
  return data;
}

function testSettings(node: NodeDescription, data: Record<string, unknown>): Record<string, unknown> {
  const { severity, store_failures: stores, store_failures_as: storedAs } = node.config;
  // dbt keeps the letter case in which the severity was written.
  const { severity: written = 'ERROR' } = writtenSettings(node.config);
  if (typeof written === 'string' && written.toLowerCase() === severity) data['severity'] = written;
  if (storedAs !== undefined) data['store_failures'] = storedAs !== 'ephemeral';
  else if (stores !== undefined) data['store_failures_as'] = stores ? 'table' : 'ephemeral';
  // A generic test is in the group of the node that it tests, which is no setting of its own.
  if (node.kind === 'test' && node.generic) delete data['group'];
  return data;
}

function freshnessData({ freshness }: NodeConfig): Data {
  const limit = (given: object | undefined): Data => ({ count: null, period: null, ...given });
  return {
    warn_after: limit(freshness?.warn_after),
    error_after: limit(freshness?.error_after),
    filter: freshness?.filter ?? null,
  };
}
