import type { Node } from '../../compile/node.ts';
import { isData, type Data } from '../../project/data.ts';
import type { Project } from '../../project/project.ts';
import type { SavedState } from './saved-state.ts';

/**
 * Whether a macro that a node calls, or used to call, has changed. The built-in ones don't count: a manifest
 * of dbt's has others in their place.
 */
export function macroChanges(project: Project, state: SavedState): (node: Node, old: Data) => boolean {
  const saved = state.section('macros');
  const owners = new Map(project.packages.filter(({ role }) => role !== 'library').map((owner) => [owner.name, owner]));
  const verdicts = new Map<string, boolean>();

  const isEdited = (id: string): boolean => {
    const owner = owners.get(id.split('.')[1] ?? '');
    if (!owner) return false;
    const text = saved[id]?.['macro_sql'];
    if (typeof text !== 'string') return true;
    const block = text.replaceAll('\r\n', '\n').trim();
    return !owner.files.macros.some((file) => file.text.includes(block));
  };
  const hasChanged = (id: string): boolean => {
    let verdict = verdicts.get(id);
    if (verdict === undefined) {
      const reached = new Set([id]);
      for (const caller of reached) for (const callee of callsOf(saved[caller])) reached.add(callee);
      verdict = [...reached].some(isEdited);
      verdicts.set(id, verdict);
    }
    return verdict;
  };
  return (node, old) => node.macros.some(hasChanged) || callsOf(old).some(hasChanged);
}

function callsOf(entry: Data | undefined): string[] {
  const dependsOn = entry?.['depends_on'];
  return isData(dependsOn) ? [dependsOn['macros']].flat().filter((id) => typeof id === 'string') : [];
}
