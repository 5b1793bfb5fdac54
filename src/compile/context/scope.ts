import type { Session } from '../../engine/engine.ts';
import type { Call, Globals, Site, Value } from '../../template/index.ts';
import type { RenderOptions } from '../compiler.ts';
import type { NodeDescription, Reference } from '../node.ts';
import type { DefinedMacro } from '../package-macros.ts';
import type { Setup } from '../setup.ts';
import type { Lookup } from './names.ts';

export interface Database {
  session(): Promise<Session>;
  /** Adds the ephemeral models that a statement reads. */
  complete(sql: string): Promise<string>;
}

/** What differs between the pass that discovers a node and a render of its SQL. */
export interface Phase {
  readonly packageName: string;
  readonly options: Omit<RenderOptions, 'session'>;
  /** Undefined while parsing, when `execute` is false. */
  readonly database: Database | undefined;
  /** Whether a var without a value is None. It is an error only once its node is rendered. */
  readonly toleratesMissingVars: boolean;
  /** Undefined for SQL and macros that belong to no node. */
  node(): NodeDescription | undefined;
  configure(settings: ReadonlyMap<Value, Value>, site: Site | undefined): void;
  /** Answers a call of `ref` or `source`. */
  refer(reference: Reference): Value;
  /** Gives the value of `this`. */
  self(): Value | undefined;
  graph(): Value;
}

/** What templates have asked for. */
export class TemplateUsage {
  /** Of wh's own names, such as `run_date`. Asking anything of the database counts as `execute`. */
  readonly names = new Set<string>();
  readonly macros = new Set<DefinedMacro>();
  /** The ids of those that were called from outside any macro. */
  readonly calledMacros = new Set<string>();
  readonly vars = new Set<string>();
  readonly envVars = new Set<string>();
}

/** One render, as wh's own functions see it. */
export interface RenderScope {
  readonly setup: Setup;
  readonly phase: Phase;
  readonly usage: TemplateUsage;
  readonly globals: Globals;
  /** The same as a dict that templates can change. */
  readonly names: Lookup;
  /** wh's own value for a name, even if a macro has taken the name. */
  builtin(name: string): Value | undefined;
  bind(macro: DefinedMacro): Value;
  /** What `statement` has stored for `load_result`. */
  readonly results: Map<string, Value>;
}

/** The database, unless this is the parse pass, which then knows that it hasn't seen all that the template does. */
export function databaseOf({ phase, usage }: RenderScope): Database | undefined {
  usage.names.add('execute');
  return phase.database;
}

/** Some of wh's own functions are macros in dbt, which lists them among those that a node calls. */
export function noteCallOfDbtMacro({ usage }: RenderScope, name: string, { isOutermost }: Call): void {
  if (isOutermost) usage.calledMacros.add(`macro.dbt.${name}`);
}
