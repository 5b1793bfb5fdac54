import type { NodeId } from '../compile/node.ts';
import type { OpenOptions } from '../engine/engine.ts';
import type { Workspace } from '../run/workspace.ts';
import type { SiteNode } from './data.ts';

export const WITHOUT_WAITING: OpenOptions = { access: 'read', signal: AbortSignal.abort() };

export interface Builds {
  readonly nodes: ReadonlyMap<NodeId, Pick<SiteNode, 'state' | 'days'>>;
  readonly notice?: string | undefined;
  readonly wasLocked: boolean;
}

export async function readBuilds(_workspace: Workspace): Promise<Builds> {
  return { nodes: new Map(), wasLocked: false };
}
