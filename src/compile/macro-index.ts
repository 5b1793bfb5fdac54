import type { Problems } from '../diagnostics/diagnostic.ts';
import type { Project } from '../project/project.ts';
import { macroName, macrosOf, type DefinedMacro } from './package-macros.ts';

/** The library answers to dbt's name too, so that `dbt.dateadd` and its like keep working. */
const LIBRARY_NAMES = new Set(['wh', 'dbt']);

type PackageMacros = ReadonlyMap<string, DefinedMacro>;

/** Which macro a name means, by dbt's rules. */
export class MacroIndex {
  private readonly packages = new Map<string, PackageMacros>();
  private readonly root: PackageMacros | undefined;
  private readonly library: PackageMacros | undefined;
  private readonly overridden = new Map<string, boolean>();
  private readonly prefixes: readonly string[];

  constructor(
    private readonly project: Project,
    dispatchNames: readonly string[],
    problems: Problems,
  ) {
    for (const owner of project.packages) {
      const macros = macrosOf(project, owner, problems);
      if (owner.role === 'library') this.library = macros;
      else this.packages.set(owner.name, macros);
    }
    this.root = this.packages.get(project.name);
    this.prefixes = [...dispatchNames, 'default'];
  }

  /** The same macros, where a dispatch looks for this prefix before the engine's. */
  preferring(prefix: string): MacroIndex {
    return Object.assign(Object.create(this) as MacroIndex, {
      prefixes: [prefix, ...this.prefixes],
      overridden: new Map(),
    });
  }

  /** `name` or `package.name`, as written in a node of `packageName`. */
  find(name: string, packageName: string): DefinedMacro | undefined {
    const dot = name.indexOf('.');
    if (dot !== -1) return this.inNamespace(name.slice(0, dot), name.slice(dot + 1));
    return this.packages.get(packageName)?.get(name) ?? this.root?.get(name) ?? this.library?.get(name);
  }

  inNamespace(namespace: string, name: string): DefinedMacro | undefined {
    return this.packages.get(namespace)?.get(name) ?? (this.isLibrary(namespace) ? this.inLibrary(name) : undefined);
  }

  /** The macro with an id such as `macro.shop.cents`. */
  withId(id: string): DefinedMacro | undefined {
    const dot = id.lastIndexOf('.');
    return this.inNamespace(id.slice('macro.'.length, dot), id.slice(dot + 1));
  }

  inLibrary(name: string): DefinedMacro | undefined {
    return this.library?.get(name);
  }

  isLibrary(namespace: string): boolean {
    return LIBRARY_NAMES.has(namespace);
  }

  isNamespace(name: string): boolean {
    return this.packages.has(name) || this.isLibrary(name);
  }

  /** The best implementation of `name` for the engine. Without a known namespace it is looked for as a bare name is. */
  dispatch(name: string, namespace: string | undefined, packageName: string): DefinedMacro | undefined {
    const candidates = this.dispatchedNames(name);
    const order = namespace === undefined ? undefined : this.searchOrder(namespace);
    if (!order) return firstOf(candidates, (candidate) => this.find(candidate, packageName));
    return firstOf(order, (owner) => firstOf(candidates, (candidate) => this.inNamespace(owner, candidate)));
  }

  /** A project's `default__x` beside an `x` of its own serves that one, which may take quite other arguments. */
  dispatchForLibrary(name: string, namespace: string | undefined, packageName: string): DefinedMacro | undefined {
    if (namespace !== 'wh' || !this.root?.get(name)) return this.dispatch(name, namespace, packageName);
    return firstOf(this.dispatchedNames(name), (candidate) => this.inLibrary(candidate));
  }

  dispatchedNames(name: string): string[] {
    return this.prefixes.map((prefix) => `${prefix}__${name}`);
  }

  /** Whether a call of the library's dispatched macro `name` may run anything of the user's. */
  isOverridden(name: string, packageName: string): boolean {
    const key = `${packageName}.${name}`;
    let found = this.overridden.get(key);
    if (found === undefined) {
      const owners = [
        packageName,
        this.project.name,
        ...(this.project.dispatch.get('dbt') ?? []),
        ...(this.project.dispatch.get('wh') ?? []),
      ];
      const names = [name, ...this.dispatchedNames(name)];
      found = owners.some((owner) => names.some((candidate) => this.packages.get(owner)?.get(candidate)));
      this.overridden.set(key, found);
    }
    return found;
  }

  /** Only the project itself can replace a built-in kind, unless a flag of dbt's says otherwise. Any package can add one. */
  materialization(name: string, isBuiltIn: boolean): DefinedMacro | undefined {
    const isOpenToPackages =
      this.project.flags['require_explicit_package_overrides_for_builtin_materializations'] === false;
    const owners = isBuiltIn && !isOpenToPackages ? [this.root] : [...this.packages.values()];
    // As in dbt, where the adapter's own definitions of these outrank one for `default`.
    const adapters = name === 'table' || name === 'incremental' ? this.prefixes.slice(0, -1) : this.prefixes;
    return firstOf(adapters, (adapter) =>
      firstOf(owners, (owner) => owner?.get(macroName('materialization', name, adapter))),
    );
  }

  /** What can follow `namespace.`. */
  namesIn(namespace: string): string[] {
    const library = this.isLibrary(namespace) ? this.library : undefined;
    return [this.packages.get(namespace), library].flatMap((owner) => [...(owner?.keys() ?? [])]);
  }

  /** Every way to call a macro from `packageName`, for suggestions. */
  namesFor(packageName: string): string[] {
    const bare = [packageName, this.project.name, 'wh'].flatMap((namespace) => this.namesIn(namespace));
    const others = [...this.packages].flatMap(([owner, macros]) =>
      [...macros.keys()].map((name) => `${owner}.${name}`),
    );
    return [...bare, ...others];
  }

  all(): DefinedMacro[] {
    const owners = [...this.packages.values(), this.library];
    return owners.flatMap((owner) => [...(owner?.values() ?? [])]);
  }

  private searchOrder(namespace: string): readonly string[] | undefined {
    const configured = this.project.dispatch.get(namespace);
    return configured ?? (this.isNamespace(namespace) ? [this.project.name, namespace] : undefined);
  }
}

function firstOf<T, R>(items: readonly T[], find: (item: T) => R | undefined): R | undefined {
  for (const item of items) {
    const found = find(item);
    if (found !== undefined) return found;
  }
  return undefined;
}
