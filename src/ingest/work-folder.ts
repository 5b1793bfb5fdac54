import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { labelOf, type Node } from '../compile/node.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import type { Work } from '../engine/loader.ts';
import type { Reading } from './reading.ts';

/** Lends a place for work files. It is beside the project, since the system's temporary folder may be in memory. */
export async function withWorkFolder<T>(
  { node, project, signal }: Pick<Reading, 'project' | 'signal'> & { readonly node: Node },
  use: (work: Work) => Promise<T>,
): Promise<T> {
  const parent = join(project.targetPath, 'work');
  const folder = join(parent, `${process.pid}-${randomUUID()}`);
  removeAbandoned(parent);
  try {
    return await use({ folder, signal, isInProject: node.kind === 'seed' });
  } catch (error) {
    if (signal.aborted) throw new WhError({ code: 'interrupted', message: 'Interrupted.' });
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    throw new WhError({ code: 'load-failed', message: `Can't load ${labelOf(node)}: ${error.message}.` });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** What a killed run left. */
function removeAbandoned(parent: string): void {
  if (!existsSync(parent)) return;
  for (const name of readdirSync(parent)) {
    const owner = /^(\d+)-/.exec(name)?.[1];
    if (owner && !isRunning(Number(owner))) rmSync(join(parent, name), { recursive: true, force: true });
  }
}

function isRunning(pid: number): boolean {
  try {
    // Signal 0 only asks whether the process exists.
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
