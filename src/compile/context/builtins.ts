import { DBT_VERSION } from '../../project/installation.ts';
import {
  DateTimeValue,
  fault,
  fromJs,
  hostFunction,
  HostObject,
  pythonModules,
  str,
  TemplateObject,
  type Call,
  type Dict,
  type Value,
} from '../../template/index.ts';
import { nodeValue } from '../node-data.ts';
import type { Reference } from '../node.ts';
import { adapterObject } from './adapter.ts';
import { ColumnClass } from './column.ts';
import { ConfigObject } from './config.ts';
import { CONVERSIONS } from './conversions.ts';
import { MESSAGES } from './messages.ts';
import { Question } from './question.ts';
import { relationClass } from './relation.ts';
import { runDate } from './run-date.ts';
import type { Scope } from './scope.ts';
import { STATEMENTS } from './statements.ts';
import { envVarFunction, VarFunction } from './variables.ts';

type Make = (scope: Scope) => Value | undefined;

/** Every name that wh itself gives to templates. */
export const BUILTINS: ReadonlyMap<string, Make> = new Map(
  Object.entries<Make>({
    ref: ({ phase }) =>
      hostFunction('ref', ['*names', 'version?', 'v?'], (names, version, v, call) =>
        phase.refer(modelReference(names, version ?? v, call)),
      ),
    source: ({ phase }) =>
      hostFunction('source', ['source_name: str', 'table_name: str'], (sourceName, name, call) =>
        phase.refer({ name, sourceName, site: call.origin }),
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

    run_date: ({ phase }) => runDate(phase.options.day),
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
    builtins: (scope) => new Names('builtins', (name) => scope.builtin(name)),
    context: (scope) => new Names('context', scope.globals),

    project_name: ({ setup }) => setup.project.name,
    dbt_version: () => DBT_VERSION,
    invocation_id: ({ setup }) => setup.invocation.id,
    run_started_at: ({ setup }) => DateTimeValue.fromInstant(setup.invocation.startedAt),
    thread_id: () => 'MainThread',
    dbt_metadata_envs: metadataEnvs,
    selected_resources: ({ phase }) => [...(phase.options.selected ?? [])],
    invocation_args_dict: (scope) => fromJs(invocationArguments(scope)),
    flags: (scope) => {
      const flags = Object.entries(invocationArguments(scope)).map(([name, value]) => [name.toUpperCase(), value]);
      return fromJs(Object.fromEntries(flags));
    },

    ...STATEMENTS,
    ...MESSAGES,
    ...CONVERSIONS,
  }),
);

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

function modelValue({ phase, setup }: Scope): Value | undefined {
  const node = phase.node();
  if (!node) return undefined;
  const { batch } = phase.options;
  const times = batch && {
    id: batch.id,
    event_time_start: DateTimeValue.fromInstant(batch.start),
    event_time_end: DateTimeValue.fromInstant(batch.end),
  };
  // Here, unlike in `graph`, dbt leaves out what has no value.
  const model = withoutNones(nodeValue(node, setup).set('batch', fromJs(times)));
  return model.set('config', withoutNones(model.get('config') as Dict));
}

function withoutNones(dict: Dict): Dict {
  return new Map([...dict].filter(([, value]) => value !== null));
}

function invocationArguments({ setup: { project, invocation } }: Scope): Record<string, unknown> {
  return {
    store_failures: false,
    fail_fast: false,
    empty: false,
    ...project.flags,
    which: invocation.command,
    full_refresh: invocation.fullRefresh,
    project_dir: project.root,
    vars: project.cliVars,
    ...invocation.flags,
  };
}

function metadataEnvs({ setup }: Scope): Value {
  const prefix = 'DBT_ENV_CUSTOM_ENV_';
  const entries = Object.entries(setup.project.env).filter(([name]) => name.startsWith(prefix));
  return new Map(entries.map(([name, value = '']) => [name.slice(prefix.length), value]));
}

/** Looks up names that are known only as text, as in `context['clean_' ~ kind]`. */
class Names extends TemplateObject {
  constructor(
    readonly typeName: string,
    private readonly lookUp: (name: string) => Value | undefined,
  ) {
    super();
  }

  override attribute(name: string): Value | undefined {
    if (name !== 'get') return this.lookUp(name);
    return hostFunction(name, ['key: str', 'default?'], (key, fallback) => this.lookUp(key) ?? fallback ?? null);
  }

  override contains(member: Value): boolean {
    return typeof member === 'string' && this.lookUp(member) !== undefined;
  }
}
