import { existsSync, statSync } from 'node:fs';
import { WhError } from '../diagnostics/diagnostic.ts';
import type { Session, Warehouse } from '../engine/engine.ts';
import type { Column, Relation } from '../engine/relation.ts';
import type { Project } from '../project/project.ts';
import { withoutWaiting } from '../workspace/connect.ts';
import { engineOf } from '../workspace/workspace.ts';

/**
 * The columns of sources that something else fills, which most dbt projects don't declare. Nobody has asked for them, so
 * they are read only from a local file that is free, and nothing is installed or attached for it.
 */
export class StoredColumns {
  private readonly project: Project;
  private opened: Promise<{ warehouse: Warehouse; session: Session }> | undefined;

  constructor(project: Project) {
    this.project = project;
  }

  readonly describe = async (relation: Relation): Promise<readonly Column[] | undefined> => {
    const { target } = this.project;
    if (!('path' in target) || !existsSync(target.path)) return undefined;
    try {
      const { session } = await (this.opened ??= this.open({ ...target, attach: [], extensions: [], secrets: [] }));
      const isTable = (await session.kindOf(relation)) !== undefined;
      return isTable ? await session.describe(`select * from ${session.read(relation)} as described`) : undefined;
    } catch (error) {
      if (error instanceof WhError) return undefined;
      throw error;
    }
  };

  async release(): Promise<void> {
    const opened = await this.opened?.catch(() => undefined);
    this.opened = undefined;
    await opened?.session.release();
    await opened?.warehouse.close();
  }

  private async open(target: Project['target']): Promise<{ warehouse: Warehouse; session: Session }> {
    const warehouse = await (await engineOf({ ...this.project, target })).open(withoutWaiting());
    return { warehouse, session: await warehouse.session() };
  }
}

/** Changes whenever something writes the warehouse's file. */
export function warehouseStamp({ target }: Project): string | undefined {
  if (!('path' in target)) return undefined;
  return [target.path, `${target.path}.wal`].map((path) => statSync(path, { throwIfNoEntry: false })?.ctimeMs).join();
}
