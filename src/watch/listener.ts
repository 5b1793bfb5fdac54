import type { Node } from '../compile/node.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { RunListener, RunRequest } from '../run/request.ts';
import type { RunResult } from '../run/run.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Preview } from './preview.ts';

export interface BuildListener extends RunListener {
  finish(result: RunResult): void;
  close(): void;
}

/** Is told of each round in this order. */
export interface WatchListener {
  /** Paths from the project's root. Not called for the first round. */
  changed(paths: readonly string[]): void;
  diagnostics(diagnostics: readonly Diagnostic[]): void;
  remark(text: string): void;
  building(workspace: Workspace, request: RunRequest): BuildListener;
  previewed(preview: Preview): void;
  /** The round is over, unless a save cut it off. `failing` has the failures of earlier rounds too. */
  settled(state: { readonly failing: readonly Node[]; readonly isBroken: boolean }): void;
}
