import type { Day } from '../calendar/day.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Location } from '../diagnostics/location.ts';
import type { Session } from '../engine/engine.ts';
import type { Node, NodeId, RelationNode } from './node.ts';

/** The enabled nodes of a project and its packages. Every parent exists; cycles are the graph's to find. */
export interface Manifest {
  readonly nodes: ReadonlyMap<NodeId, Node>;
  readonly warnings: readonly Diagnostic[];
}

export interface RenderOptions {
  /** `run_date`. */
  readonly day: Day;
  readonly isFirstDay: boolean;
  readonly isIncremental?: boolean;
  /** Asked for only if the template queries the database, so that most compiles never open it. */
  readonly session: () => Promise<Session>;
  /** SQL that `ref`, `source` and `this` print in place of a node's own name. It takes an alias. */
  readonly substitute?: ((node: RelationNode) => string | undefined) | undefined;
  /** The same for the `model` argument of a generic test alone, and ahead of `substitute`. */
  readonly subject?: string | undefined;
}

export interface RenderedSql {
  /** Complete, with its ephemeral parents, and without a final semicolon. */
  readonly sql: string;
  /** The place in the user's file that an offset in `sql` came from. */
  locate(offset: number): Location;
}

/** A hook of a node, or of the project. It is rendered just before it runs. */
export interface Hook {
  readonly inTransaction: boolean;
  render(options: RenderOptions): Promise<RenderedSql>;
}

export interface Compiler {
  readonly manifest: Manifest;
  /** A model, snapshot, analysis or test. A test gives the select of its failing rows, with `where` applied. */
  render(node: Node, options: RenderOptions): Promise<RenderedSql>;
  /** SQL from the command line. */
  renderInline(text: string, options: RenderOptions): Promise<RenderedSql>;
  /** A setting of the node that is itself a template of the day, such as a source's `path`. */
  renderSetting(node: Node, text: string, day: Day): string;
  hooks(node: Node, moment: 'pre' | 'post'): readonly Hook[];
  /** Calls a macro as `node` would, with plain data for keyword arguments, and gives its result as text. */
  callMacro(
    name: string,
    args: Record<string, unknown>,
    node: Node | undefined,
    options: RenderOptions,
  ): Promise<string>;
}
