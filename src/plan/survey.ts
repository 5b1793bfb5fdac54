import type { Day } from '../calendar/day.ts';
import type { Compiler } from '../compile/compiler.ts';
import { isBuildable, type Node, type RelationNode } from '../compile/node.ts';
import type { Warehouse } from '../engine/engine.ts';
import type { Graph } from '../graph/graph.ts';
import { findFiles } from '../ingest/index.ts';
import type { Project } from '../project/project.ts';
import type { FileStates } from './judge.ts';
import { type Change, Ledger, WHOLE } from './ledger.ts';
import { readsFiles } from './traits.ts';

/** What the warehouse holds before a run. */
export interface Holdings {
  readonly ledger: Ledger;
  /** Whether the warehouse has a ledger already. */
  readonly recorded: boolean;
  /** The nodes whose table or view exists. */
  readonly existing: ReadonlySet<Node>;
  /** Already applied to `ledger`, and to be stored by the next run. */
  readonly corrections: readonly Change[];
}

export async function surveyWarehouse(project: Project, graph: Graph, warehouse: Warehouse): Promise<Holdings> {
  const state = await warehouse.readState();
  const ledger = Ledger.from(state, project.target.database);
  const existing = new Set<Node>();
  const corrections: Change[] = [];
  for (const node of graph.order.filter(isBuildable)) {
    if (await warehouse.kindOf(node.relation)) existing.add(node);
    else corrections.push(...ledger.erasure(ledger.scopeOf(node)));
  }
  ledger.apply(corrections);
  return { ledger, recorded: state.size > 0, existing, corrections };
}

export interface FileSurvey {
  readonly files: FileStates;
  /** New signatures of files whose content is the same, so that they aren't read again on every run. */
  readonly corrections: readonly Change[];
}

/** Compares the files of these nodes' loaded days with what was loaded. */
export async function surveyFiles(
  nodes: readonly RelationNode[],
  ledger: Ledger,
  wanted: (day: Day) => boolean,
  context: { readonly project: Project; readonly compiler: Compiler; readonly day: Day },
): Promise<FileSurvey> {
  const files = new Map<Node, Map<string, 'changed' | 'archived'>>();
  const corrections: Change[] = [];
  for (const node of nodes.filter(readsFiles)) {
    const states = new Map<string, 'changed' | 'archived'>();
    files.set(node, states);
    for (const [key, entry] of ledger.book(node).entries) {
      if (key !== WHOLE && !wanted(key)) continue;
      const found = findFiles(node, key === WHOLE ? context.day : key, context);
      if (found.paths.length === 0) states.set(key, 'archived');
      else if (found.signature === entry.signature) continue;
      else if ((await found.digest()) !== entry.digest) states.set(key, 'changed');
      else corrections.push({ scope: ledger.scopeOf(node), key, entry: { ...entry, signature: found.signature } });
    }
  }
  return { files, corrections };
}
