import type { Day } from '../calendar/day.ts';
import { isBuildable, type Node, type NodeId } from '../compile/node.ts';
import type { Graph } from '../graph/graph.ts';
import { findFiles } from '../ingest/index.ts';
import { docsOf } from '../plan/publication.ts';
import { readsFiles } from '../plan/outline.ts';
import { isFailure, type Outcome } from '../run/outcome.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** What has changed and isn't built yet, and what failed. It outlasts saves that don't compile and builds that are cut off. */
export class Backlog {
  /** The nodes that the author changed, as opposed to those that only read them. */
  readonly edited = new Set<NodeId>();
  readonly failed = new Set<NodeId>();
  private readonly due = new Set<NodeId>();
  private readonly signatures = new Map<NodeId, string>();

  noteCode(before: Graph, after: Graph): void {
    for (const node of after.order) if (differs(before.nodes.get(node.id), node)) this.edited.add(node.id);
    for (const id of this.failed) {
      const [was, is] = [before.nodes.get(id), after.nodes.get(id)];
      // A test that failed has held back its models or their descendants, and may let them through now.
      if (was && !isBuildable(was) && (!is || this.edited.has(id)))
        for (const parent of was.parents) this.due.add(parent);
    }
    for (const ids of [this.edited, this.failed, this.due])
      for (const id of ids) if (!after.nodes.has(id)) ids.delete(id);
  }

  /** Looks at the files of seeds, and of sources for this day. The first look finds nothing changed. */
  noteFiles(workspace: Workspace, day: Day): void {
    for (const node of workspace.graph.order.filter(readsFiles).filter(isBuildable)) {
      const signature = findFiles(node, day, workspace)
        .files.map((file) => file.signature)
        .join();
      if ((this.signatures.get(node.id) ?? signature) !== signature) this.edited.add(node.id);
      this.signatures.set(node.id, signature);
    }
  }

  /** What changed, what failed before it, and all that reads those. A failure elsewhere isn't tried again. */
  work(graph: Graph, selected: ReadonlySet<NodeId>): Set<Node> {
    const withDescendants = (ids: readonly NodeId[]): NodeId[] =>
      [...ids, ...graph.descendants(ids)].filter((id) => selected.has(id));
    const reached = withDescendants([...this.edited, ...this.due].filter((id) => selected.has(id)));
    const blocking = this.failed.size === 0 ? [] : [...graph.ancestors(reached)].filter((id) => this.failed.has(id));
    return new Set([...reached, ...withDescendants(blocking)].map((id) => graph.node(id)));
  }

  /** After a build of `work`. What an interruption skipped stays due. */
  settle(work: Iterable<Node>, outcomes: readonly Outcome[], interrupted: boolean): void {
    const ended = outcomes.filter(({ status }) => !interrupted || status !== 'skipped');
    for (const { id } of work) this.due.add(id);
    for (const { node } of ended) for (const ids of [this.due, this.edited, this.failed]) ids.delete(node.id);
    for (const { node } of ended.filter(isFailure)) this.failed.add(node.id);
    if (interrupted) return;
    this.due.clear();
    this.edited.clear();
  }
}

function differs(before: Node | undefined, after: Node): boolean {
  if (before === after) return false;
  if (before?.fingerprint !== after.fingerprint) return true;
  return isBuildable(before) && isBuildable(after) && docsOf(before) !== docsOf(after);
}
