import type { Diagnostic, Problems } from '../../diagnostics/diagnostic.ts';
import { formatLocation } from '../../diagnostics/location.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { locateSetting } from '../../project/resolve-config.ts';
import { isBuildable, labelOf, type NodeDescription } from '../node.ts';
import { locateDraft, type NodeDraft } from '../parse/draft.ts';
import type { Setup } from '../setup.ts';

/** Enabled nodes that share a name or a table, or name a group that doesn't exist. */
export function checkDrafts({ project }: Setup, drafts: readonly NodeDraft[], problems: Problems): void {
  const groups = project.packages.flatMap(({ properties }) => properties.groups.map(({ name }) => name));
  const [byName, byRelation] = [new Map<string, NodeDraft>(), new Map<string, NodeDraft>()];
  for (const draft of drafts) {
    const { node } = draft;
    const { group, enabled } = node.config;
    if (!enabled) continue;
    const namesake = claim(byName, nameKey(node), draft);
    const neighbour = claim(byRelation, relationKey(node), draft);
    if (namesake) problems.add(sameName(draft, namesake));
    else if (neighbour) problems.add(sameRelation(draft, neighbour));

    if (group !== undefined && !groups.includes(group) && !(node.kind === 'test' && node.generic)) {
      problems.add({
        code: 'unknown-group',
        message: `There is no group named "${group}".`,
        hint: didYouMean(group, groups) ?? 'Declare it under "groups:" in a YAML file.',
        location: locateSetting(node.config, 'group') ?? locateDraft(draft),
      });
    }
  }
}

function claim(claims: Map<string, NodeDraft>, key: string | undefined, draft: NodeDraft): NodeDraft | undefined {
  if (key === undefined) return undefined;
  const earlier = claims.get(key);
  if (!earlier) claims.set(key, draft);
  return earlier;
}

/** `ref` doesn't tell models, seeds and snapshots apart. */
function nameKey({ kind, id }: NodeDescription): string {
  return kind === 'seed' || kind === 'snapshot' ? `model${id.slice(kind.length)}` : id;
}

/** Both engines compare names without letter case. */
function relationKey(node: NodeDescription): string | undefined {
  if (!isBuildable(node)) return undefined;
  const { database = '', schema, name } = node.relation;
  return `${database}\0${schema}\0${name}`.toLowerCase();
}

function sameName(draft: NodeDraft, earlier: NodeDraft): Diagnostic {
  const isGeneric = draft.node.kind === 'test' && draft.node.generic !== undefined;
  return {
    code: 'duplicate-node',
    message: `The name "${labelOf(draft.node)}" is taken by the ${earlier.node.kind.replace('_', ' ')} at ${formatLocation(locateDraft(earlier))}.`,
    hint: isGeneric ? 'Give one of the tests a "name:", or remove it.' : 'Rename or remove one of them.',
    location: locateDraft(draft),
  };
}

function sameRelation(draft: NodeDraft, earlier: NodeDraft): Diagnostic {
  const table = 'relation' in draft.node ? `${draft.node.relation.schema}.${draft.node.relation.name}` : '';
  return {
    code: 'duplicate-relation',
    message: `"${labelOf(draft.node)}" would be stored as ${table}, and so would "${labelOf(earlier.node)}" of ${earlier.node.file.path}.`,
    hint: 'Give one of them another alias or schema.',
    location: locateSetting(draft.node.config, 'alias') ?? locateDraft(draft),
  };
}

/** What is wrong with `node` reading `parent`, if anything. It has no place yet. */
export function checkReference(
  { project, invocation }: Setup,
  node: NodeDescription,
  parent: NodeDescription,
): Diagnostic | undefined {
  if (parent.kind !== 'model' || node.kind === 'unit_test') return undefined;
  const { access = 'protected', group } = parent.config;
  const name = labelOf(parent);
  const isInGroup = group !== undefined && group === node.config.group;
  const isItsTest = node.kind === 'test' && node.subject === parent.id;
  if (access === 'private' && !isInGroup && !isItsTest) {
    return {
      code: 'private-model',
      message: `"${name}" is private to ${group === undefined ? 'its group' : `the group "${group}"`}.`,
      hint: `Put "${labelOf(node)}" in that group, or give "${name}" access: protected.`,
    };
  }
  const isForeign = access !== 'public' && parent.packageName !== node.packageName;
  if (isForeign && project.packages.find((owner) => owner.name === parent.packageName)?.restrictAccess) {
    return {
      code: 'protected-model',
      message: `"${name}" isn't public, so only the package "${parent.packageName}" may read it.`,
    };
  }
  if (parent.deprecationDate === undefined || node.kind === 'test') return undefined;
  const isPast = Date.parse(parent.deprecationDate) <= invocation.startedAt.getTime();
  return {
    code: 'deprecated-model',
    severity: 'warning',
    message: `"${name}" ${isPast ? 'was' : 'will be'} retired on ${parent.deprecationDate.slice(0, 10)}.`,
  };
}
