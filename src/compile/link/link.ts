import { WhError, type Diagnostic, type Problems } from '../../diagnostics/diagnostic.ts';
import { locateSite } from '../../template/index.ts';
import { isEphemeral, type Description, type Node, type NodeId, type Reference } from '../node.ts';
import { locateDraft, offsetAt, type Draft } from '../parse/draft.ts';
import { isStrict, type Setup } from '../setup.ts';
import { checkDrafts, checkReference } from './checks.ts';
import { fingerprintOf, hash } from './fingerprint.ts';
import { NodeNames } from './names.ts';

export interface Linked {
  readonly nodes: ReadonlyMap<NodeId, Node>;
  readonly disabled: readonly Node[];
  readonly names: NodeNames;
}

/** A draft with the nodes that it reads. */
interface Resolved {
  readonly draft: Draft;
  readonly parents: readonly Description[];
}

export function link(setup: Setup, drafts: readonly Draft[], problems: Problems): Linked {
  checkDrafts(setup, drafts, problems);
  const names = new NodeNames(
    setup.project,
    drafts.map(({ node }) => node),
  );
  const resolved = new Map<NodeId, Resolved>();
  const disabled: Node[] = [];
  for (const draft of drafts) {
    const parents = draft.node.config.enabled ? findParents(setup, draft, names, problems) : undefined;
    if (parents) resolved.set(draft.node.id, { draft, parents });
    else disabled.push(nodeOf(setup, { draft, parents: [] }, []));
  }
  const nodes = new Map<NodeId, Node>();
  for (const [id, entry] of resolved) nodes.set(id, nodeOf(setup, entry, inlinedIn(entry, resolved)));
  return { nodes, disabled, names };
}

/** Undefined for a test of something that isn't there: it goes with its subject. */
function findParents(setup: Setup, draft: Draft, names: NodeNames, problems: Problems): Description[] | undefined {
  const { node } = draft;
  const isTest = node.kind === 'test' || node.kind === 'unit_test';
  const parents = new Set<Description>();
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
    } catch (error) {
      if (!(error instanceof WhError)) throw error;
      for (const fault of error.diagnostics) note(fault, reference);
    }
  }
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
  return isLeftOut ? undefined : [...parents];
}

/** The ephemeral models whose SQL becomes a part of the node's. */
function inlinedIn({ parents }: Resolved, resolved: ReadonlyMap<NodeId, Resolved>): Resolved[] {
  const found = new Set(parents.filter(isEphemeral));
  const entries: Resolved[] = [];
  for (const { id } of found) {
    const entry = resolved.get(id);
    if (!entry) continue;
    entries.push(entry);
    for (const parent of entry.parents) if (isEphemeral(parent)) found.add(parent);
  }
  return entries;
}

/** A node that nothing has changed stays the same object from one compiler to the next. */
const nodesByDraft = new WeakMap<Draft, { readonly inputs: readonly unknown[]; readonly node: Node }>();

function nodeOf(setup: Setup, entry: Resolved, inlined: readonly Resolved[]): Node {
  const { draft } = entry;
  const parents = entry.parents.map(({ id }) => id);
  const inputs = [...parents, ...inlined.map((other) => other.draft)];
  const known = nodesByDraft.get(draft);
  if (known?.inputs.length === inputs.length && known.inputs.every((input, index) => input === inputs[index]))
    return known.node;

  const drafts = [draft, ...inlined.map((other) => other.draft)];
  let fingerprint: string | undefined;
  const node = {
    ...draft.node,
    ...(draft.node.kind === 'unit_test' && { subject: parents[0] }),
    parents,
    references: draft.references,
    macros: draft.macros.map(({ id }) => id),
    reads: {
      runDate: drafts.some(({ reads }) => reads.runDate),
      firstDay: drafts.some(({ reads }) => reads.firstDay),
      incremental: draft.reads.incremental,
      itself: draft.reads.itself,
    },
    // These two take time, and most commands need them of few nodes.
    get offset() {
      return offsetAt(draft.start);
    },
    get fingerprint() {
      return (fingerprint ??= hash(parents, ...drafts.map((part) => fingerprintOf(setup, part))));
    },
  } as Node;
  nodesByDraft.set(draft, { inputs, node });
  return node;
}
