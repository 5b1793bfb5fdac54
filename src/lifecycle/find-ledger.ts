import { existsSync } from 'node:fs';
import { glob } from 'tinyglobby';
import { WhError } from '../diagnostics/diagnostic.ts';
import { isInside } from '../project/files.ts';
import type { Project } from '../project/project.ts';
import { targetOfFile } from '../project/read-target.ts';
import { withoutWaiting } from '../workspace/connect.ts';
import { engineOf } from '../workspace/workspace.ts';

/** A database file in the folder that has a ledger, or is in use and so may have one. It needn't be this target's. */
export async function warehouseWithLedgerIn(folder: string, project: Project): Promise<string | undefined> {
  const { target } = project;
  const own = 'path' in target && isInside(folder, target.path) && existsSync(target.path) ? [target.path] : [];
  const others = await glob('**/*.{duckdb,ddb,db}', { cwd: folder, absolute: true, dot: true, ignore: '**/.*.wh/**' });
  for (const path of new Set([...own, ...others])) if (await hasLedger(project, path)) return path;
  return undefined;
}

async function hasLedger(project: Project, path: string): Promise<boolean> {
  try {
    const warehouse = await (await engineOf({ ...project, target: targetOfFile(path) })).open(withoutWaiting());
    return await warehouse
      .readState()
      .then((state) => state.size > 0)
      .finally(() => warehouse.close());
  } catch (error) {
    if (!(error instanceof WhError)) throw error;
    return error.diagnostics[0]?.code !== 'cannot-open';
  }
}
