import { dependOnVariable } from '../../cache/index.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { missingEnvVar, readEnvVar } from '../../project/environment.ts';
import type { Project } from '../../project/project.ts';
import {
  fromJs,
  hasJinja,
  hostFunction,
  TemplateObject,
  type Call,
  type MaybeAsync,
  type Value,
} from '../../template/index.ts';
import type { RenderScope } from './scope.ts';

export function varsOf(project: Project, packageName: string): ReadonlyMap<string, Value> {
  return (project.packages.find(({ name }) => name === packageName) ?? project.packages[0]).vars;
}

function missingVar(name: string, known: Iterable<string>): WhError {
  return new WhError({
    code: 'missing-var',
    message: `The var "${name}" has no value.`,
    hint:
      didYouMean(name, known) ??
      `Set it under "vars:" in the project file or with --vars, or give a default: var('${name}', ...).`,
  });
}

export class VarFunction extends TemplateObject {
  readonly typeName = 'function';
  private readonly vars: ReadonlyMap<string, Value>;
  private readonly function = hostFunction('var', ['var_name: str', 'default?'], (name, fallback, call) =>
    this.value(name, fallback, call),
  );

  constructor(private readonly scope: RenderScope) {
    super();
    this.vars = varsOf(scope.setup.project, scope.phase.packageName);
  }

  override call(call: Call): MaybeAsync<Value> {
    return this.function.call?.(call) ?? null;
  }

  override attribute(name: string): Value | undefined {
    if (name !== 'has_var') return undefined;
    return hostFunction(name, ['var_name: str'], (varName) => this.written(varName) !== undefined);
  }

  private value(name: string, fallback: Value | undefined, call: Call): MaybeAsync<Value> {
    const { phase, globals } = this.scope;
    const value = this.written(name);
    if (typeof value === 'string' && hasJinja(value)) return call.render(value, globals);
    if (value !== undefined) return value;
    if (fallback !== undefined) return fallback;
    if (!phase.toleratesMissingVars) throw missingVar(name, this.vars.keys());
    return null;
  }

  /** A copy, so that one template's `append` doesn't reach the next. */
  private written(name: string): Value | undefined {
    this.scope.usage.vars.add(name);
    dependOnVariable(`var ${this.scope.phase.packageName}`, name);
    const overrides = this.scope.phase.options.overrides?.vars;
    if (overrides && Object.hasOwn(overrides, name)) return fromJs(overrides[name]);
    const value = this.vars.get(name);
    return typeof value === 'object' ? deepCopy(value) : value;
  }
}

function deepCopy(value: Value): Value {
  if (Array.isArray(value)) return value.map(deepCopy);
  return value instanceof Map ? new Map([...value].map(([key, item]) => [key, deepCopy(item)])) : value;
}

export function envVarFunction({ setup, phase, usage }: RenderScope): Value {
  return hostFunction('env_var', ['var: str', 'default?'], (name, fallback) => {
    usage.envVars.add(name);
    const overrides = phase.options.overrides?.envVars;
    if (overrides && Object.hasOwn(overrides, name)) return fromJs(overrides[name]);
    const value = readEnvVar(setup.project.env, name);
    if (value !== undefined) return value;
    if (fallback !== undefined) return fallback;
    throw missingEnvVar(name);
  });
}
