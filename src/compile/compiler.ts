/**
 * Turns a project into nodes and their SQL. `parse/` renders each file without a database to find its settings and
 * references, `link/` resolves those, and `render/` gives a node's SQL for a day. `context/` is what a template can
 * call. This file holds the interface, and `create.ts` puts it together.
 */
import type { LookUp, Recall } from '../cache/index.ts';
import type { Day } from '../calendar/day.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Location, SourceFile } from '../diagnostics/location.ts';
import type { Session } from '../engine/engine.ts';
import type { Column, Relation } from '../engine/relation.ts';
import type { Value } from '../template/index.ts';
import type { OtherResources } from './data/resources.ts';
import type { Node, NodeId, RelationNode } from './node.ts';

/** One use of wh, as templates see it. */
export interface Invocation {
  /** The name of the environment that the command works in, if that isn't production. */
  readonly environment?: string | undefined;
  /** `run`, `build`, `compile`... */
  readonly command: string;
  readonly fullRefresh: boolean;
  readonly startedAt: Date;
  readonly id: string;
  /** Takes what templates `log` (`debug` unless they ask for `info`), `print` and warn of. */
  readonly log: (message: string, level: 'debug' | 'info' | 'print' | 'warning') => void;
  /** Further flags under dbt's names, such as `store_failures`, for `flags` and `invocation_args_dict`. */
  readonly flags?: Readonly<Record<string, unknown>> | undefined;
}

export interface Macro {
  /** `macro.shop.cents`. A generic test's macro is named `test_NAME`. */
  readonly id: string;
  readonly name: string;
  /** `wh` for the library. */
  readonly packageName: string;
  readonly inLibrary: boolean;
  readonly file: SourceFile;
  readonly offset: number;
  /** The whole block, with its tags. */
  readonly text: string;
  readonly description: string;
  readonly meta: Readonly<Record<string, unknown>>;
}

export interface DocBlock {
  readonly name: string;
  readonly packageName: string;
  readonly file: SourceFile;
  readonly text: string;
}

/** The enabled nodes of a project and its packages. Every parent exists; cycles are the graph's to find. */
export interface Manifest {
  readonly nodes: ReadonlyMap<NodeId, Node>;
  readonly warnings: readonly Diagnostic[];
  /** Their parents aren't resolved. */
  readonly disabled: readonly Node[];
  readonly docs: readonly DocBlock[];
  /** Those of the project, its packages and the library. */
  macros(): readonly (Macro & { readonly calledMacros: readonly string[] })[];
  otherResources(): OtherResources;
  /** Of all that each node was parsed from. */
  readonly stamps: ReadonlyMap<NodeId, string>;
  /** Opens a memo of the project's cache whose results may depend on what a render notes in its `dependencies`. */
  openMemo(name: string, context: string, ownDependencies: LookUp): Recall;
}

export interface RenderOptions {
  /** Templates see it as `run_date`. */
  readonly day: Day;
  readonly isFirstDay: boolean;
  readonly isIncremental?: boolean;
  /** Asked for only if the template queries the database, so that most compiles never open it. */
  readonly session: () => Promise<Session>;
  /** The columns of a select, by which a test tells an unusual name of a column from an expression. */
  readonly describe?: ((sql: string) => Promise<Column[] | undefined>) | undefined;
  /** Takes each statement that the template has run. */
  readonly onStatement?: ((sql: string) => void) | undefined;
  /** SQL that `ref`, `source` and `this` print in place of a node's own name. It takes an alias. */
  readonly substitute?: ((node: RelationNode) => string | undefined) | undefined;
  /** The same for the `model` argument of a generic test alone, and ahead of `substitute`. */
  readonly subject?: string | undefined;
  /** Where `ref` and `this` find a node that is not under its own name: in an environment, or deferred. */
  readonly relocate?: ((node: RelationNode) => Relation | undefined) | undefined;
  /** A condition on the rows that `ref` and `source` read, unless the template calls `.render()` on them. */
  readonly rowFilter?: ((node: RelationNode) => string | undefined) | undefined;
  /** Leaves HiveQL untranslated, for SQL that is only looked at. Translating needs the columns of what it reads. */
  readonly asWritten?: boolean | undefined;
  /** Those columns, with DuckDB's types, where they are known without the warehouse. */
  readonly knownColumns?: ((node: RelationNode) => Promise<readonly Column[] | undefined>) | undefined;
  /** Templates see it as `model.batch`. */
  readonly batch?: { readonly id: string; readonly start: Date; readonly end: Date } | undefined;
  /** Plain data in place of what macros (`name` or `package.name`), `var` and `env_var` give. */
  readonly overrides?: Overrides | undefined;
  /** Further names, ahead of wh's own: `results`, `schemas`. */
  readonly globals?: Readonly<Record<string, Value>> | undefined;
  /** Drops what templates log, print and warn of, for a render that isn't the one that is run. */
  readonly silent?: boolean | undefined;
  /** Changes the node's own select, before HiveQL is translated and ephemeral models are added. */
  readonly rewrite?: ((select: RenderedSql) => RenderedSql) | undefined;
  /** Gathers what the node's templates read besides its own files, up to their first use of the database. */
  readonly dependencies?: Set<string> | undefined;
  /** Templates see it as `selected_resources`. */
  readonly selected?: readonly NodeId[] | undefined;
  /** Gives, for a macro whose output is to be marked, the function that marks it. It applies at any depth of calls. */
  readonly wrapMacro?: ((macro: Macro) => ((output: string) => string) | undefined) | undefined;
}

export interface Overrides {
  readonly macros?: Readonly<Record<string, unknown>> | undefined;
  readonly vars?: Readonly<Record<string, unknown>> | undefined;
  readonly envVars?: Readonly<Record<string, unknown>> | undefined;
}

export interface RenderedSql {
  /** Complete, with its ephemeral parents, and without a final semicolon. */
  readonly sql: string;
  /** What its templates sent to the database on the way. */
  readonly statements?: readonly string[] | undefined;
  /** The place in the user's file that an offset in `sql` came from. */
  locate(offset: number): Location;
  /** Set for HiveQL that was rendered `asWritten`. */
  readonly dialect?: 'hive' | undefined;
  /** Where that is so of the select or of an ephemeral parent, those parents are here, and not in `sql`. */
  readonly apart?: readonly { readonly name: string; readonly body: RenderedSql }[] | undefined;
}

/** A hook of a node, or of the project. It is rendered just before it runs. */
export interface Hook {
  readonly inTransaction: boolean;
  render(options: RenderOptions): Promise<RenderedSql>;
}

export interface ProjectHook extends Hook {
  readonly packageName: string;
  /** As dbt names it: `shop-on-run-start-0`. */
  readonly name: string;
  readonly text: string;
}

export interface Compiler {
  readonly manifest: Manifest;
  /** A model, snapshot, analysis or test. A test gives the select of its failing rows, with `where` applied. */
  render(node: Node, options: RenderOptions): Promise<RenderedSql>;
  /** SQL from the command line, or from a setting of `node`. It may refer to any node. */
  renderInline(text: string, options: RenderOptions, node?: Node): Promise<RenderedSql>;
  /** A setting of the node that is itself a template of the day, such as a source's `path`. */
  renderSetting(node: Node, text: string, day: Day): string;
  hooks(node: Node, moment: 'pre' | 'post'): readonly Hook[];
  /** `on-run-start` or `on-run-end`, in the order they run. Give the latter its `results` through `globals`. */
  projectHooks(moment: 'start' | 'end'): readonly ProjectHook[];
  /** The node that text such as `ref('orders')` or `source('raw', 'users')` means in the package of `from`. */
  resolve(text: string, from: Node): RelationNode;
  /** The node whose table a name in SQL means, given as its parts. */
  nodeNamed(path: readonly string[]): RelationNode | undefined;
  /** Whether a `{% materialization %}` block defines how the node is built. */
  hasMaterialization(node: Node): boolean;
  /** Runs that block with `sql` as the node's select. `pre_hooks` and `post_hooks` are empty unless in `globals`. Gives the table that its statement `main` fetched. */
  runMaterialization(node: Node, sql: string, options: RenderOptions): Promise<Value | undefined>;
  /** Whether the project or the node's package defines the macro, or an implementation of it. The library's don't count. */
  hasMacro(name: string, node: Node | undefined): boolean;
  /** Calls a macro (`name` or `package.name`) as `node` would, with plain data for keyword arguments, and gives its result as text. */
  callMacro(
    name: string,
    args: Record<string, unknown>,
    node: Node | undefined,
    options: RenderOptions,
  ): Promise<string>;
}
