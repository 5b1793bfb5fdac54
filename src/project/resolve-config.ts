import type { Problems } from '../diagnostics/diagnostic.ts';
import type { Location } from '../diagnostics/location.ts';
import { canKeepDays, findMissingSettings, findInapplicableSettings } from './applicability.ts';
import {
  listOf,
  type ConfigLayer,
  type FolderConfig,
  type HookSetting,
  type NodeConfig,
  type OneOrMany,
  type ResourceKind,
} from './config.ts';
import { isData, type Data } from './data.ts';
import { checkLayer, settingName } from './layer.ts';
import type { Package, Project } from './project.ts';
import type { Checking } from './validate.ts';

export interface ConfigRequest {
  readonly kind: ResourceKind;
  /** The node's package, its folders and its name, in that order. */
  readonly fqn: readonly string[];
  /** The node's own, weakest first: its properties, then its `config()` calls. */
  readonly layers: readonly ConfigLayer[];
  /** More layers may follow, so settings aren't yet checked against each other. */
  readonly partial?: boolean;
  /** Where the node is defined. */
  locate(): Location;
}

/** A config knows where it came from, under a key that no copy of it takes along. */
const ORIGIN = Symbol('origin');

/** What is kept of the layers of a config in the cache. */
export interface StoredOrigin {
  readonly written: Data;
  readonly called: Data;
  /** Resolves the config again, for the places of its settings. */
  original(): NodeConfig | undefined;
}

type Origin = readonly ConfigLayer[] | StoredOrigin;

export function setOrigin(config: NodeConfig, origin: Origin): void {
  Object.defineProperty(config, ORIGIN, { value: origin });
}

function originOf(config: NodeConfig): Origin {
  return (config as { [ORIGIN]?: Origin })[ORIGIN] ?? [];
}

/** A node's settings from all layers. Faults go to `problems`, and the faulty settings are left out. */
export function resolveConfig(project: Project, request: ConfigRequest, problems: Problems): NodeConfig {
  const { kind, fqn } = request;
  const [root] = project.packages;
  const home = project.packages.find(({ name }) => name === fqn[0]) ?? root;
  const checking: Checking = { problems, unknown: strictness(project.behaviour.strict_settings, home.role) };
  const own = request.layers.map((layer) => checkLayer(layer, kind, checking));
  // What the project says of a package's node counts for more than what the package says.
  const overrides = home === root ? [] : folderLayers(root.folderConfig[kind], fqn);
  const layers = [...folderLayers(home.folderConfig[kind], fqn), ...own, ...overrides];

  const config = mergeLayers(kind, layers);
  setOrigin(config, layers);
  // A folder's day_column is a default for the models that keep days. On any other it would be taken for a sign of that.
  const isOwn = (name: string): boolean => checking.unknown === 'error' && own.some(({ values }) => name in values);
  if (config.day_column !== undefined && !isOwn('day_column') && !canKeepDays(config))
    Reflect.deleteProperty(config, 'day_column');
  if (request.partial || !config.enabled || (kind !== 'model' && kind !== 'snapshot')) return config;

  for (const { setting, ...missing } of findMissingSettings(config)) {
    problems.add({ ...missing, location: locateSetting(config, setting) ?? request.locate() });
  }
  if (checking.unknown !== 'error') return config;
  // A folder's settings are defaults, for those of its models that can use them.
  const names = own.flatMap(({ values }) => Object.keys(values));
  for (const { setting, ...fault } of findInapplicableSettings(config, names)) {
    problems.add({ ...fault, location: locateSetting(config, setting) });
  }
  return config;
}

/** What an unknown setting gives. Users can't mend an installed package, so it gives nothing there. */
export function strictness(isStrict: boolean, role: Package['role']): Checking['unknown'] {
  if (role === 'installed') return 'ignore';
  return isStrict ? 'error' : 'warning';
}

/** Where the value of a setting was written, for a config that `resolveConfig` gave. */
export function locateSetting(config: NodeConfig, name: string): Location | undefined {
  const origin = originOf(config);
  if (!('original' in origin)) return origin.findLast(({ values }) => name in values)?.locate([name]);
  const original = origin.original();
  return original && locateSetting(original, name);
}

/** dbt's `unrendered_config`: the strongest mention of each setting, which is the same for every target. */
export function writtenSettings(config: NodeConfig): Data {
  const origin = originOf(config);
  return 'original' in origin ? origin.written : strongestMentions(origin);
}

/** dbt's `config_call_dict`: the same, of the node's calls of `config()` alone. */
export function calledSettings(config: NodeConfig): Data {
  const origin = originOf(config);
  return 'original' in origin ? origin.called : strongestMentions(origin.filter(({ isCall }) => isCall));
}

function strongestMentions(layers: readonly ConfigLayer[]): Data {
  const mentions: Record<string, unknown> = {};
  for (const { values, written = values } of layers) {
    for (const key in written) if (key !== '__proto__') mentions[settingName(key)] = written[key];
  }
  return mentions;
}

function folderLayers(tree: FolderConfig | undefined, fqn: readonly string[]): ConfigLayer[] {
  const layers: ConfigLayer[] = [];
  for (let level = tree; level; level = level.children.get(fqn[layers.length - 1] ?? '')) layers.push(level.layer);
  return layers;
}

const ALWAYS_SET = new Set(['enabled', 'materialized', 'tags', 'meta', 'pre_hook', 'post_hook']);
const TEST_DEFAULTS = { severity: 'error', fail_calc: 'count(*)', warn_if: '!= 0', error_if: '!= 0' };

function mergeLayers(kind: ResourceKind, layers: readonly ConfigLayer[]): NodeConfig {
  const materialized = kind === 'model' || kind === 'analysis' ? 'view' : kind;
  const config: Record<string, unknown> = {
    enabled: true,
    materialized,
    tags: [],
    meta: {},
    pre_hook: [],
    post_hook: [],
  };
  if (kind === 'test') Object.assign(config, TEST_DEFAULTS);
  for (const { values } of layers) {
    for (const name in values) {
      const value = values[name];
      if (value !== null) config[name] = MERGERS.get(name)?.(config[name] as never, value as never) ?? value;
      else if (!ALWAYS_SET.has(name)) Reflect.deleteProperty(config, name);
    }
  }
  if (config['materialized'] === 'full') config['materialized'] = 'table';
  return config as NodeConfig;
}

type WrittenHook = string | { readonly sql: string; readonly transaction?: boolean };

function appendHooks(before: readonly HookSetting[], added: WrittenHook | WrittenHook[]): HookSetting[] {
  return [...before, ...[added].flat().map(readHook)];
}

function readHook(hook: WrittenHook): HookSetting {
  if (typeof hook !== 'string') return { sql: hook.sql, transaction: hook.transaction ?? true };
  // `before_begin()` and `after_commit()` give their hook as JSON.
  if (!/^\s*\{\s*"(sql|transaction)"/.test(hook)) return { sql: hook, transaction: true };
  try {
    const { sql, transaction } = JSON.parse(hook) as Data;
    return { sql: String(sql), transaction: transaction !== false };
  } catch {
    return { sql: hook, transaction: true };
  }
}

/** Key by key; null removes one. */
function update(before: Data | undefined, added: Data): Data {
  const entries = Object.entries({ ...before, ...added }).filter(([, value]) => value !== null && value !== undefined);
  return Object.fromEntries(entries.map(([key, value]) => [key, isData(value) ? update(undefined, value) : value]));
}

/** `+select` adds to the grantees so far, and `select` replaces them. */
function mergeGrants(before: NodeConfig['grants'], added: Readonly<Record<string, OneOrMany | null>>): Data {
  const grants = { ...before };
  for (const [key, grantees] of Object.entries(added)) {
    const privilege = key.replace(/^\+/, '');
    grants[privilege] = [...(key === privilege ? [] : (grants[privilege] ?? [])), ...listOf(grantees ?? undefined)];
  }
  return grants;
}

/** Settings that combine with those of weaker layers. Any other replaces them. */
const MERGERS = new Map<string, (before: never, added: never) => unknown>([
  ['tags', (before: string[], added: OneOrMany) => [...new Set([...before, ...listOf(added)])]],
  ['meta', (before: Data, added: Data) => ({ ...before, ...added })],
  ['pre_hook', appendHooks],
  ['post_hook', appendHooks],
  ['grants', mergeGrants],
  ['column_types', update],
  ['quoting', update],
  ['docs', update],
  ['contract', update],
  ['freshness', update],
]);
