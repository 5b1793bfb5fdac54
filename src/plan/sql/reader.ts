import type { Session } from '../../engine/engine.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Outline } from '../outline.ts';
import type { Probe } from '../probe.ts';
import { CodeHashes } from './code.ts';
import type { SqlReader } from './reads.ts';
import { TrialRenderer } from './render.ts';

/** With `session`, templates that query get true answers. */
export function readerOf(
  workspace: Workspace,
  outline: Outline,
  ledger: Ledger,
  probe: Probe,
  session?: Session,
): SqlReader {
  const renderer = new TrialRenderer(workspace, session);
  const code = new CodeHashes(workspace, outline, renderer);
  return { workspace, outline, ledger, renderer, code, describe: (from) => probe.describe(from) };
}
