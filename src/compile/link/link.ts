import { WhError, type Diagnostic, type Problems } from '../../diagnostics/diagnostic.ts';
import { locateSite } from '../../template/index.ts';
import { referenceKey, type NodeDescription, type Node, type NodeId, type Reference } from '../node.ts';
import { locateDraft, type NodeDraft } from '../parse/draft.ts';
import { isStrict, type Setup } from '../setup.ts';
import { TableNames } from '../table-names.ts';
import { checkDrafts, checkReference } from './checks.ts';
import { addNamedParents } from './named-parents.ts';
import { NodeNames } from './names.ts';
import { nodeOf, nodesOf, type ResolvedDraft } from './nodes.ts';

export interface Linked {
  readonly nodes: ReadonlyMap<NodeId, Node>;
  readonly disabled: readonly Node[];
  readonly names: NodeNames;
  readonly tables: () => TableNames<NodeDescription>;
}

export function link(setup: Setup, drafts: readonly NodeDraft[], problems: Problems): Linked {
  checkDrafts(setup, drafts, problems);
  const names = new NodeNames(
    setup.project,
    drafts.map(({ node }) => node),
  );
  const resolved = new Map<NodeId, ResolvedDraft>();
  const disabled: Node[] = [];
  for (const draft of drafts) {
    const entry = draft.node.config.enabled ? resolve(setup, draft, names, problems) : undefined;
    if (entry) resolved.set(draft.node.id, entry);
    else disabled.push(nodeOf(setup, { draft, parents: [] }, []));
  }
  let tableNames: TableNames<NodeDescription> | undefined;
  const tables = (): TableNames<NodeDescription> =>
    (tableNames ??= new TableNames(
      drafts.map(({ node }) => node),
      setup.project.target.database,
      setup.engine.searchSchema,
    ));
  if (setup.project.behaviour.infer_parents) addNamedParents(resolved, tables());
  return { nodes: nodesOf(setup, resolved), disabled, names, tables };
}

/** Undefined for a test of something that isn't there: it goes with its subject. */
function resolve(setup: Setup, draft: NodeDraft, names: NodeNames, problems: Problems): ResolvedDraft | undefined {
  const { node } = draft;
  const isTest = node.kind === 'test' || node.kind === 'unit_test';
  const parents = new Set<NodeDescription>();
  let subject: NodeId | undefined;
  const faults: Diagnostic[] = [];
  const note = (fault: Diagnostic, { site }: Reference): void => {
    faults.push({ ...fault, location: site ? locateSite(site) : locateDraft(draft) });
  };
  for (const reference of draft.references) {
    try {
      const parent = names.find(reference, node.packageName);
      const fault = checkReference(setup, node, parent);
      if (fault) note(fault, reference);
      parents.add(parent);
      if (draft.subject?.name === reference.name && referenceKey(reference) === referenceKey(draft.subject))
        subject = parent.id;
    } catch (error) {
      if (!(error instanceof WhError)) throw error;
      for (const fault of error.diagnostics) note(fault, reference);
    }
  }
  const entry = { draft, parents: [...parents], subject };
  if (faults.length === 0) return entry;
  if (isTest && faults.some(({ code }) => code === 'disabled-ref')) return undefined;
  const isLeftOut =
    node.kind === 'test' &&
    !isStrict(setup, node.packageName) &&
    faults.some(({ code }) => code.startsWith('unknown-'));
  problems.add(
    ...faults.map((fault): Diagnostic =>
      isLeftOut ? { ...fault, severity: 'warning', notes: [`The test ${node.name} is left out.`] } : fault,
    ),
  );
  return isLeftOut ? undefined : entry;
}
