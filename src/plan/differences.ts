import { between, intersection } from '../calendar/day-set.ts';
import { type Day, FAR_PAST } from '../calendar/day.ts';
import { isBuildable, type Node, type NodeId, type RelationNode } from '../compile/node.ts';
import { WHOLE } from '../ledger/facts.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { changeOfCode } from './outdated.ts';
import type { Planning } from './planning.ts';
import { hashOf } from './sql/code.ts';
import { findFiles } from '../ingest/index.ts';
import { compareFiles } from './files.ts';

/** The nodes whose code isn't what `ledger` has them built from, each with a hash of what it is now. */
export async function changedSince(
  ledger: Ledger,
  planning: Planning,
  nodes: readonly Node[],
): Promise<Map<NodeId, string>> {
  const { code, days, workspace } = planning;
  const changed = new Map<NodeId, string>();
  for (const node of nodes.filter(isBuildable)) {
    if (!(await hasChanged(node, ledger, planning))) continue;
    const files = node.kind === 'seed' ? findFiles(node, days.last, workspace).files : [];
    changed.set(node.id, hashOf([await code.of(node), ...files.map(({ signature }) => signature)]));
  }
  return changed;
}

async function hasChanged(node: RelationNode, ledger: Ledger, planning: Planning): Promise<boolean> {
  const { code, days, workspace } = planning;
  const { built, files } = ledger.of(node);
  const last = intersection(built.days, between(FAR_PAST, days.today)).at(-1)?.to ?? WHOLE;
  const entry = built.get(last);
  if (!entry || (await changeOfCode(node, last, entry, { ...planning, ledger, planned: ledger }))) return true;
  if (node.kind === 'seed') {
    const now = findFiles(node, days.last, workspace).files;
    return (await compareFiles(workspace.project.root, files.get(WHOLE) ?? [], now)).kind !== 'same';
  }
  const named = days.named ? built.touching(days.days).filter(({ value }) => value !== entry) : [];
  const own = named.length > 0 ? await code.of(node) : undefined;
  return named.some(({ value }) => value.code !== own);
}

/** The last day that any table has, unless that is after `today`. */
export function lastDayIn(ledger: Ledger, today: Day): Day | undefined {
  const ends = [...ledger.tables.values()].flatMap(({ built, record }) => {
    const last = intersection(built.days, between('0001-01-01', today)).at(-1)?.to;
    return record?.retired || last === undefined || last === WHOLE ? [] : [last];
  });
  return ends.sort().at(-1);
}
