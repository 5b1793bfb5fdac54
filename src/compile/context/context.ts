import { dependOn } from '../../cache/index.ts';
import {
  after,
  bindMacro,
  fromJs,
  hostFunction,
  TemplateObject,
  type Call,
  type Globals,
  type MaybeAsync,
  type RenderOptions as TemplateOptions,
  type Value,
} from '../../template/index.ts';
import type { DefinedMacro } from '../package-macros.ts';
import { isStrict, type Setup } from '../setup.ts';
import { BUILTINS, RARE_BUILTINS } from './builtins.ts';
import type { Lookup } from './names.ts';
import { SALTED_MASK, SaltedMask } from './salt.ts';
import { TemplateUsage, type Phase, type RenderScope } from './scope.ts';

/** The names of one render. Each is worked out when a template first asks for it. */
export class Context implements RenderScope {
  readonly results = new Map<string, Value>();
  private readonly made = new Map<string | DefinedMacro, Value | undefined>();
  /** What templates have set with `context.update()`. */
  private assigned: Map<string, Value> | undefined;

  constructor(
    readonly setup: Setup,
    readonly phase: Phase,
    readonly usage = new TemplateUsage(),
  ) {}

  readonly globals: Globals = (name) => {
    if (this.assigned?.has(name)) return this.assigned.get(name);
    const given = this.phase.options.globals;
    if (given && Object.hasOwn(given, name)) return given[name];
    const macro = this.setup.macros.find(name, this.phase.packageName);
    if (macro) return this.bind(macro);
    const builtin = this.builtin(name);
    return builtin === undefined ? (this.namespace(name) ?? this.rareBuiltin(name)) : builtin;
  };

  get names(): Lookup {
    const { setup, phase } = this;
    const macros = (): string[] => setup.macros.namesFor(phase.packageName).map((name) => name.replace(/\..*/, ''));
    const keys = (): string[] => [
      ...BUILTINS.keys(),
      ...RARE_BUILTINS.keys(),
      ...macros(),
      'dbt',
      ...Object.keys(phase.options.globals ?? {}),
      ...(this.assigned?.keys() ?? []),
    ];
    return {
      get: this.globals,
      keys: () => new Set(keys()),
      set: (name, value) => void (this.assigned ??= new Map()).set(name, value),
    };
  }

  /** How templates treat an undefined name, and what they suggest for one. */
  get templateOptions(): TemplateOptions {
    return {
      undefined: isStrict(this.setup, this.phase.packageName) ? 'strict' : 'lenient',
      knownNames: () => [...BUILTINS.keys(), ...this.setup.macros.namesFor(this.phase.packageName)],
    };
  }

  builtin(name: string): Value | undefined {
    const make = BUILTINS.get(name);
    if (!make) return undefined;
    if (!this.made.has(name)) {
      this.usage.names.add(name);
      this.made.set(name, this.overridden(name, make(this)));
    }
    return this.made.get(name);
  }

  bind(macro: DefinedMacro): Value {
    let bound = this.made.get(macro);
    if (bound === undefined) {
      this.usage.macros.add(macro);
      dependOn(macro.id);
      const override = this.phase.options.overrides && this.override(this.spellings(macro));
      const onOutermostCall = (): void => void this.usage.calledMacros.add(macro.id);
      const callable =
        override === undefined
          ? bindMacro(macro.block, this.globalsIn(macro), onOutermostCall)
          : constant(macro.name, override);
      const wrap = this.phase.options.wrapMacro?.(macro);
      const watched = macro.name === SALTED_MASK ? new SaltedMask(callable, this.setup.engine.dialect) : callable;
      bound = wrap ? new WrappedMacro(watched, wrap) : watched;
      this.made.set(macro, bound);
    }
    return bound;
  }

  /** The library's macros prefer each other, so that a project's macro of the same name can't break them. */
  private globalsIn(macro: DefinedMacro): Globals {
    const { macros } = this.setup;
    return (name) => {
      const preferred = macro.inLibrary ? macros.inLibrary(name) : undefined;
      const value = preferred ? this.bind(preferred) : this.globals(name);
      if (value !== undefined) return value;
      const sibling = macros.inNamespace(macro.packageName, name);
      return sibling && this.bind(sibling);
    };
  }

  /** One of wh's own values, unless the render has another for it. */
  private overridden(name: string, value: Value | undefined): Value | undefined {
    const override = this.override([name, `dbt.${name}`]);
    if (override === undefined) return value;
    return value instanceof TemplateObject && value.call !== undefined ? constant(name, override) : override;
  }

  private rareBuiltin(name: string): Value | undefined {
    return isStrict(this.setup, this.phase.packageName) ? undefined : RARE_BUILTINS.get(name)?.(this);
  }

  private namespace(name: string): Value | undefined {
    return this.setup.macros.isNamespace(name) ? new Namespace(name, this) : undefined;
  }

  private spellings({ name, packageName, inLibrary }: DefinedMacro): string[] {
    const isBare = inLibrary || packageName === this.setup.project.name || packageName === this.phase.packageName;
    return [`${packageName}.${name}`, ...(inLibrary ? [`dbt.${name}`] : []), ...(isBare ? [name] : [])];
  }

  private override(spellings: readonly string[]): Value | undefined {
    const overrides = this.phase.options.overrides?.macros;
    const spelling = overrides && spellings.find((candidate) => Object.hasOwn(overrides, candidate));
    return spelling === undefined ? undefined : fromJs(overrides?.[spelling]);
  }
}

function constant(name: string, value: Value): TemplateObject {
  return hostFunction(name, ['*args', '**kwargs'], () => value);
}

/** The `dbt_utils` of `dbt_utils.star(...)`. */
class Namespace extends TemplateObject {
  readonly typeName: string;

  constructor(
    private readonly name: string,
    private readonly scope: RenderScope,
  ) {
    super();
    this.typeName = `package ${name}`;
  }

  override attribute(name: string): Value | undefined {
    const { macros } = this.scope.setup;
    const macro = macros.inNamespace(this.name, name);
    if (macro) return this.scope.bind(macro);
    if (name === 'get')
      return hostFunction(name, ['key: str', 'default?'], (key, other) => this.attribute(key) ?? other ?? null);
    if (name === 'keys') return hostFunction(name, [], () => [...this.attributeNames()]);
    // Some of what dbt has as macros, such as `dbt.run_query`, is built in here.
    return macros.isLibrary(this.name) ? this.scope.builtin(name) : undefined;
  }

  override attributeNames(): Iterable<string> {
    return this.scope.setup.macros.namesIn(this.name);
  }

  override iterate(): Iterable<Value> {
    return this.attributeNames();
  }

  override contains(member: Value): boolean {
    return typeof member === 'string' && this.scope.setup.macros.inNamespace(this.name, member) !== undefined;
  }
}

class WrappedMacro extends TemplateObject {
  readonly typeName = 'macro';

  constructor(
    private readonly macro: TemplateObject,
    private readonly wrap: (output: string) => string,
  ) {
    super();
  }

  override call(call: Call): MaybeAsync<Value> {
    return after(this.macro.call?.(call) ?? null, (result) =>
      typeof result === 'string' ? this.wrap(result) : result,
    );
  }
}
