import { dependOnVariable } from '../cache/index.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import {
  fromJs,
  hasJinja,
  hostFunction,
  jsonDumps,
  jsonLoads,
  parseTemplate,
  pythonModules,
  renderNative,
  toJs,
  type Value,
} from '../template/index.ts';
import { isData, type Data } from './data.ts';
import { missingEnvVar, readEnvVar } from './environment.ts';
import { locatePlace, type KeyPath, type Place } from './place.ts';
import type { EnvironmentVariables } from './project.ts';
import type { Checking } from './validate.ts';
import { withPlainScalars, type FreeForm } from './yaml-scalars.ts';

/** What Jinja in a YAML file can see. */
export interface YamlContext {
  readonly env: EnvironmentVariables;
  readonly vars: ReadonlyMap<string, Value>;
  /** Further names as plain data: `target`, `project_name`. */
  readonly names?: Data | undefined;
}

export interface YamlRendering {
  readonly context: YamlContext;
  readonly checking: Checking;
  /** Whether what lies at this path is left as written, for a later stage to render. */
  readonly isLate?: (path: KeyPath) => boolean;
  readonly freeForm?: FreeForm;
}

/** `data` with the Jinja in its values rendered, and plain scalars. Undefined once a fault is noted. */
export function renderYaml(data: Data, place: Place, rendering: YamlRendering): Data | undefined {
  const rendered = hasJinja(place.file.text) ? renderValues(data, place, rendering) : data;
  return withPlainScalars(rendered, rendering.freeForm) as Data | undefined;
}

function renderValues(data: Data, place: Place, { context, checking, isLate }: YamlRendering): Data | undefined {
  const globals = globalsOf(context);
  const options = {
    undefined: checking.unknown === 'error' ? 'strict' : 'lenient',
    knownNames: () => globals.keys(),
  } as const;
  const faultsBefore = checking.problems.errors.length;

  const render = (value: unknown, path: KeyPath): unknown => {
    if (isLate?.(path)) return value;
    if (Array.isArray(value)) return value.map((item, index) => render(item, [...path, index]));
    if (isData(value)) {
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, render(item, [...path, key])]));
    }
    if (typeof value !== 'string' || !hasJinja(value)) return value;
    const source = { path: place.file.path, text: value, embeddedAt: () => locatePlace(place, ...path) };
    return checking.problems.attempt(() =>
      toJs(renderNative(parseTemplate(source), (name) => globals.get(name), options)),
    );
  };
  const rendered = render(data, []) as Data;
  return checking.problems.errors.length > faultsBefore ? undefined : rendered;
}

function globalsOf({ env, vars, names = {} }: YamlContext): ReadonlyMap<string, Value> {
  const globals = new Map<string, Value>(Object.entries(names).map(([name, value]) => [name, fromJs(value)]));
  const envVar = hostFunction('env_var', ['var: str', 'default?'], (name, fallback) => {
    const value = readEnvVar(env, name) ?? fallback;
    if (value === undefined) throw missingEnvVar(name);
    return value;
  });
  const variable = hostFunction('var', ['var_name: str', 'default?'], (name, fallback, call) => {
    dependOnVariable('var', name);
    const value = vars.has(name) ? vars.get(name) : fallback;
    if (value === undefined) throw missingVar(name, vars.keys());
    return typeof value === 'string' && hasJinja(value) ? call.render(value, (other) => globals.get(other)) : value;
  });
  const fromJson = hostFunction('fromjson', ['string: str'], (text) => jsonLoads(text));
  const toJson = hostFunction('tojson', ['value'], (value) => jsonDumps(value));
  return globals
    .set('env_var', envVar)
    .set('var', variable)
    .set('modules', pythonModules)
    .set('fromjson', fromJson)
    .set('tojson', toJson);
}

function missingVar(name: string, known: Iterable<string>): WhError {
  return new WhError({
    code: 'missing-var',
    message: `The var "${name}" has no value here.`,
    hint: didYouMean(name, known) ?? `Set it with --vars, or give a default: var('${name}', ...).`,
  });
}
