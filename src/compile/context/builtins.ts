import { dependOn, UNSTORABLE } from '../../cache/index.ts';
import { DBT_VERSION } from '../../project/installation.ts';
import {
  DateTimeValue,
  fault,
  fromJs,
  hostFunction,
  HostObject,
  isDict,
  pythonModules,
  str,
  TemplateObject,
  type Call,
  type Value,
} from '../../template/index.ts';
import { nodeValue } from '../node-data.ts';
import type { Reference } from '../node.ts';
import { perSetup } from '../setup.ts';
import { adapterObject } from './adapter.ts';
import { ColumnClass } from './column.ts';
import { ConfigObject } from './config.ts';
import { CONVERSIONS } from './conversions.ts';
import { allFlags, invocationArguments } from './invocation.ts';
import { MESSAGES } from './messages.ts';
import { Names } from './names.ts';
import { Question } from './question.ts';
import { relationClass } from './relation.ts';
import { runDate } from './run-date.ts';
import { runtimeConfig } from './runtime-config.ts';
import type { RenderScope } from './scope.ts';
import { STATEMENTS } from './statements.ts';
import { envVarFunction, VarFunction } from './variables.ts';

type Make = (scope: RenderScope) => Value | undefined;

/** Every name that wh itself gives to templates. */
export const BUILTINS: ReadonlyMap<string, Make> = new Map(
  Object.entries<Make>({
    ref: (scope) =>
      hostFunction(
        'ref',
        ['*names', 'version?', 'v?'],
        (names, version, v, call) => scope.phase.refer(modelReference(names, version ?? v, call)),
        withRuntimeConfig(scope.setup),
      ),
    source: (scope) =>
      hostFunction(
        'source',
        ['source_name: str', 'table_name: str'],
        (sourceName, name, call) => scope.phase.refer({ name, sourceName, site: call.origin }),
        withRuntimeConfig(scope.setup),
      ),
    config: (scope) => new ConfigObject(scope),
    var: (scope) => new VarFunction(scope),
    env_var: envVarFunction,
    this: ({ phase }) => phase.self(),
    model: modelValue,
    graph: ({ phase }) => phase.graph(),
    target: ({ setup }) => fromJs(setup.project.targetContext),
    database: ({ phase, setup }) =>
      ownRelation(phase.self(), 'database') ?? fromJs(setup.project.targetContext['database']),
    schema: ({ phase, setup }) => ownRelation(phase.self(), 'schema') ?? setup.project.target.schema,

    run_date: dependingOn('day', ({ phase }) => runDate(phase.options.day)),
    is_first_day: (scope) => new Question('is_first_day', scope, scope.phase.options.isFirstDay),
    is_incremental: (scope) => new Question('is_incremental', scope, scope.phase.options.isIncremental ?? false),
    project_timezone: ({ setup }) => setup.project.timezone,

    execute: ({ phase }) => phase.database !== undefined,
    adapter: adapterObject,
    api: (scope) =>
      new HostObject('api', {
        Relation: relationClass(scope.setup),
        Column: new ColumnClass(scope.setup.engine.dialect),
      }),
    render: (scope) => hostFunction('render', ['string'], (text, call) => call.render(str(text), scope.globals)),
    modules: () => pythonModules,
    builtins: (scope) => {
      const get = (name: string): Value | undefined => scope.builtin(name);
      return new Names('builtins', { ...scope.names, get, keys: () => BUILTINS.keys() });
    },
    context: (scope) => new Names('context', scope.names),

    project_name: ({ setup }) => setup.project.name,
    dbt_version: () => DBT_VERSION,
    invocation_id: dependingOn(UNSTORABLE, ({ setup }) => setup.invocation.id),
    run_started_at: dependingOn(UNSTORABLE, ({ setup }) => DateTimeValue.fromInstant(setup.invocation.startedAt)),
    thread_id: ({ phase }) => (phase.database && phase.node() ? 'Thread-1 (worker)' : 'MainThread'),
    dbt_metadata_envs: dependingOn(UNSTORABLE, metadataEnvs),
    selected_resources: ({ phase }) => [...(phase.options.selected ?? [])],
    invocation_args_dict: ({ setup }) => invocationArguments(setup),
    flags: ({ setup }) => new Map([...allFlags(setup)].map(([name, value]) => [name.toUpperCase(), value])),

    ...STATEMENTS,
    ...MESSAGES,
    ...CONVERSIONS,
  }),
);

/** For a value that may differ in the next command, so that the cache knows when a node has to be parsed again. */
function dependingOn(dependency: string, make: Make): Make {
  return (scope) => {
    dependOn(dependency);
    return make(scope);
  };
}

/** A getter, since few templates ask for it and nearly all call `ref`. */
const withRuntimeConfig = perSetup((setup): Record<string, Value> => ({
  get config(): Value {
    return runtimeConfig(setup);
  },
}));

function modelReference(names: readonly Value[], version: Value | undefined, call: Call): Reference {
  const [first, second] = names;
  if (typeof first !== 'string' || names.length > 2 || (second !== undefined && typeof second !== 'string')) {
    throw fault('ref() takes the name of a model as text, perhaps after that of its package.', "Write ref('orders').");
  }
  return {
    name: second ?? first,
    packageName: second === undefined ? undefined : first,
    version: version === undefined || version === null ? undefined : str(version),
    site: call.origin,
  };
}

function ownRelation(self: Value | undefined, part: string): Value | undefined {
  return self instanceof TemplateObject ? self.attribute?.(part) : undefined;
}

function modelValue({ phase, setup }: RenderScope): Value | undefined {
  const node = phase.node();
  if (!node) return undefined;
  const { batch, globals } = phase.options;
  const times = batch && {
    id: batch.id,
    event_time_start: DateTimeValue.fromInstant(batch.start),
    event_time_end: DateTimeValue.fromInstant(batch.end),
  };
  const model = nodeValue(node, setup).set('batch', fromJs(times));
  const sql = globals?.['compiled_code'];
  if (sql !== undefined) model.set('compiled', true).set('compiled_code', sql).set('compiled_sql', sql);
  return withoutNones(model);
}

/** These hold what the user wrote, None and all. */
const OWN_DATA = new Set<Value>(['meta', 'kwargs', 'unrendered_config', 'config_call_dict']);

/** In `model`, unlike in `graph`, dbt leaves out what has no value. */
export function withoutNones(value: Value): Value {
  if (Array.isArray(value)) return value.map(withoutNones);
  if (!isDict(value)) return value;
  const entries = [...value].filter(([, item]) => item !== null);
  return new Map(entries.map(([key, item]) => [key, OWN_DATA.has(key) ? item : withoutNones(item)]));
}

function metadataEnvs({ setup }: RenderScope): Value {
  const prefix = 'DBT_ENV_CUSTOM_ENV_';
  const entries = Object.entries(setup.project.env).filter(([name]) => name.startsWith(prefix));
  return new Map(entries.map(([name, value = '']) => [name.slice(prefix.length), value]));
}

/**
 * Names that dbt has too, but that are likelier slips than not. Where undefined names are errors they stay undefined, and
 * a package of the same name comes first.
 */
export const RARE_BUILTINS: ReadonlyMap<string, Make> = new Map(
  Object.entries<Make>({
    env: (scope) => scope.builtin('target'),
    column: ({ setup }) => new ColumnClass(setup.engine.dialect),
    sql: () => null,
    compiled_code: () => null,
    defer_relation: () => null,
    sql_now: () => 'now()',
    pre_hooks: ({ phase }) => fromJs(phase.node()?.config.pre_hook ?? []),
    post_hooks: ({ phase }) => fromJs(phase.node()?.config.post_hook ?? []),
    _sql_results: ({ results }) => results,
    // In dbt it keeps a copy of a statement in target/run, which wh doesn't have.
    write: () => hostFunction('write', ['payload'], () => ''),
  }),
);
