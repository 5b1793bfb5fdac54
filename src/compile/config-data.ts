import type { NodeConfig } from '../project/config.ts';
import type { Description } from './node.ts';

type Data = Record<string, unknown>;

/** The schema, after the target's, of the tables that keep failing rows. */
export const FAILURES_SCHEMA = 'dbt_test__audit';

// dbt spells out every setting, and macros read into them without looking first, as in `config.contract.enforced`.

const STORED = {
  on_schema_change: 'ignore',
  persist_docs: {},
  quoting: {},
  column_types: {},
  grants: {},
  docs: { show: true, node_color: null },
  contract: { enforced: false, alias_types: true },
};

const DEFAULTS: Partial<Record<Description['kind'], Data>> = {
  model: { ...STORED, access: 'protected' },
  snapshot: STORED,
  analysis: STORED,
  seed: STORED,
  test: { schema: FAILURES_SCHEMA },
};

const UNSET = [
  'alias',
  'schema',
  'database',
  'group',
  'unique_key',
  'incremental_strategy',
  'full_refresh',
  'event_time',
  'begin',
  'batch_size',
  'where',
  'limit',
  'store_failures',
];

/** Undefined where dbt has no value either. */
export function defaultSetting(kind: Description['kind'], name: string): unknown {
  const defaults = DEFAULTS[kind];
  return defaults && Object.hasOwn(defaults, name) ? defaults[name] : undefined;
}

export function configData({ kind, config }: Description): Data {
  const { enabled, materialized, tags, meta, pre_hook: before, post_hook: after } = config;
  const data: Data = {
    enabled,
    materialized,
    tags,
    meta,
    pre_hook: before,
    post_hook: after,
    'pre-hook': before,
    'post-hook': after,
  };
  Object.assign(data, DEFAULTS[kind], config);
  if (config.docs) data['docs'] = { ...STORED.docs, ...config.docs };
  if (config.contract) data['contract'] = { ...STORED.contract, ...config.contract };
  if (kind === 'source') data['freshness'] = freshnessData(config);
  return data;
}

/** For templates, where None and undefined differ. The manifest leaves them out to stay small. */
export function withUnsetSettings(data: Data): Data {
  const config = data['config'] as Data;
  for (const name of UNSET) config[name] ??= null;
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
