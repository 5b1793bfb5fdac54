import { addDays, type Day, FAR_PAST } from '../calendar/day.ts';
import { isBuildable, labelOf, type Node } from '../compile/node.ts';
import type { Graph } from '../graph/graph.ts';
import { isPureSelect, accumulates } from '../project/storage.ts';
import type { RunDays } from './days.ts';
import { type Entry, type Ledger, WHOLE } from './ledger.ts';
import { hashOf, holdsNothing, isExtracted, type TraitsOf, windowOf } from './traits.ts';

export interface Verdict {
  /** `older` is a past day that was built from other code or undated data. It is left as it is. */
  readonly state: 'built' | 'missing' | 'failed' | 'stale' | 'older';
  readonly reason: string;
  /** It is stale only through what its parents were rebuilt to. */
  readonly inherited?: boolean;
}

/** For the built days of a node with files, where they are no longer what was loaded. */
export type FileStates = ReadonlyMap<Node, ReadonlyMap<string, 'changed' | 'archived'>>;

export interface Facts {
  readonly graph: Graph;
  readonly traits: TraitsOf;
  readonly days: RunDays;
  readonly files: FileStates;
}

const BUILT: Verdict = { state: 'built', reason: 'up to date' };
const MISSING: Verdict = { state: 'missing', reason: 'not built yet' };
const FAILED: Verdict = { state: 'failed', reason: 'failed last time' };
const CODE_CHANGED = 'its code changed';

export function needsBuilding({ state }: Verdict): boolean {
  return state !== 'built' && state !== 'older';
}

/** Says of one node on one day whether the ledger's entry still holds. */
export class Judge {
  readonly facts: Facts;
  readonly ledger: Ledger;

  constructor(facts: Facts, ledger: Ledger) {
    this.facts = facts;
    this.ledger = ledger;
  }

  keyOf(node: Node, day: Day): string {
    return this.facts.traits(node).cadence === 'daily' ? day : WHOLE;
  }

  verdict(node: Node, day: Day): Verdict {
    const book = this.ledger.book(node);
    const key = this.keyOf(node, day);
    const entry = book.entries.get(key);
    const failed = book.unfinished.get(key)?.how === 'failed';
    if (!entry) return failed ? FAILED : MISSING;
    const outdated = this.outdatedReason(node, entry);
    const older: Verdict = outdated === undefined ? BUILT : { state: 'older', reason: outdated };
    if (this.whyKept(node, day) !== undefined) return older;
    // Only new inputs are a reason to add a batch, and the change that failed may have been undone.
    if (failed && !(key === WHOLE && node.storage.kind === 'batches')) return FAILED;

    const current = key === WHOLE || (day >= this.facts.days.end && day === book.days.at(-1));
    const changed = current ? outdated : undefined;
    const own = this.ownReason(node, day, entry) ?? (changed === CODE_CHANGED ? changed : undefined);
    const reason = own ?? changed ?? this.inheritedReason(node, day, entry);
    if (reason === undefined) return older;
    return { ...(failed ? FAILED : { state: 'stale', reason }), inherited: own === undefined };
  }

  /** Why a day that is loaded can't be loaded again. */
  whyKept(node: Node, day: Day): string | undefined {
    if (node.kind !== 'source') return undefined;
    const key = this.keyOf(node, day);
    if (this.facts.files.get(node)?.get(key) === 'archived') return 'its files are gone';
    const entry = isExtracted(node) ? this.ledger.book(node).entries.get(day) : undefined;
    return entry && !entry.early ? 'already extracted; --reload extracts it again' : undefined;
  }

  basisOf(node: Node): string | undefined {
    const { origins } = this.facts.traits(node);
    if (origins.length === 0) return undefined;
    return hashOf(origins.map((origin) => this.ledger.book(origin).entries.get(WHOLE)?.digest ?? '').sort());
  }

  /** Whether a day that an undated node has taken in was built again since. */
  wasRestated(node: Node): boolean {
    const entry = this.ledger.book(node).entries.get(WHOLE);
    return entry?.day !== undefined && this.rebuiltInput(node, entry.day, entry, entry.day) !== undefined;
  }

  /**
   * Whether building the node now would read an undated table or view that is itself waiting to be rebuilt.
   * `planned` is the ledger as the run will leave it.
   */
  readsOutdated(node: Node, day: Day, planned: Ledger): boolean {
    const { graph, traits } = this.facts;
    const above = new Set(graph.parents(node.id));
    for (const ancestor of above) {
      if (traits(ancestor).cadence === 'daily') continue;
      if (isBuildable(ancestor) && this.isOutdatedFor(ancestor, day, planned)) return true;
      for (const parent of graph.parents(ancestor.id)) above.add(parent);
    }
    return false;
  }

  private isOutdatedFor(node: Node, day: Day, planned: Ledger): boolean {
    const { cadence, code } = this.facts.traits(node);
    const entry = this.ledger.book(node).entries.get(WHOLE);
    const held = planned.book(node).entries.get(WHOLE)?.day;
    // For any other day than the one it is to hold, such a node's select is read in its place.
    if (!entry || (cadence === 'latest' && isPureSelect(node.storage) && held !== day)) return false;
    if (holdsNothing(node)) return entry.code !== code;
    if (node.kind === 'source' && this.whyKept(node, day) !== undefined) return false;
    return (this.outdatedReason(node, entry) ?? this.rebuiltInput(node, entry.day ?? day, entry, day)) !== undefined;
  }

  private outdatedReason(node: Node, entry: Entry): string | undefined {
    if (entry.code !== this.facts.traits(node).code) return CODE_CHANGED;
    return entry.basis === this.basisOf(node) ? undefined : 'a seed or other undated input changed';
  }

  private ownReason(node: Node, day: Day, entry: Entry): string | undefined {
    const { cadence, volatile } = this.facts.traits(node);
    if (this.facts.files.get(node)?.get(this.keyOf(node, day)) === 'changed') return 'its files changed';
    if (cadence === 'latest' && (entry.day ?? FAR_PAST) < day) return `it holds ${entry.day}`;
    if (cadence !== 'daily' && volatile && !holdsNothing(node)) return 'it reads data from outside the project';
    if (entry.early) return 'it was extracted before the day had ended';
    if (entry.dirty) return 'it read a table that was out of date';
    if (entry.opening && this.ledger.book(node).days[0] !== day) return 'it was built before the days that precede it';
    const wasFirst = entry.firstDay === true;
    return (node.reads.firstDay || isExtracted(node)) &&
      cadence === 'daily' &&
      wasFirst !== (day === this.facts.days.first)
      ? 'the first day has moved'
      : undefined;
  }

  private inheritedReason(node: Node, day: Day, entry: Entry): string | undefined {
    const { graph, traits } = this.facts;
    const rebuilt = this.rebuiltInput(node, day, entry);
    if (rebuilt !== undefined) return rebuilt;
    if (traits(node).cadence === 'daily') {
      const earlier = node.reads.itself
        ? this.ledger.book(node).rebuiltAfter(entry.stamp, FAR_PAST, addDays(day, -1))
        : undefined;
      return earlier && `its own ${earlier} is newer`;
    }
    // A batch is added only for inputs that are really new.
    if (node.storage.kind === 'batches') return undefined;
    const parents = new Set(graph.parents(node.id));
    for (const parent of parents) {
      if ((this.ledger.book(parent).entries.get(WHOLE)?.stamp ?? 0) > entry.stamp) return `${labelOf(parent)} is newer`;
      if (!isBuildable(parent)) for (const further of graph.parents(parent.id)) parents.add(further);
    }
    return undefined;
  }

  private rebuiltInput(node: Node, day: Day, entry: Entry, upTo?: Day): string | undefined {
    const traits = this.facts.traits(node);
    const reading = this.ledger.book(node).table?.reading;
    for (const [input, lookback] of traits.inputs) {
      const [from, to] = windowOf(traits, lookback, day);
      const readSince = reading ? (reading[this.ledger.scopeOf(input)] ?? Infinity) : 0;
      // The code that built the entry may not have had this input. Then only a correction is a reason to restate it.
      const isNew = readSince > entry.stamp;
      const rebuilt = this.ledger
        .book(input)
        .rebuiltAfter(Math.max(entry.stamp, readSince), from, upTo !== undefined && upTo < to ? upTo : to, isNew);
      if (rebuilt !== undefined) return `${labelOf(input)} ${rebuilt} is newer`;
      const corrected = isNew ? this.correctedBehind(input, lookback, day, entry) : undefined;
      if (corrected !== undefined) return corrected;
    }
    return undefined;
  }

  /** A table that is younger than the entry, as after a rename, may have been built from corrected days at once. */
  private correctedBehind(input: Node, lookback: number, day: Day, { stamp }: Entry): string | undefined {
    const reach = new Map([[input, lookback]]);
    for (const [table, days] of reach) {
      if ((this.ledger.book(table).table?.since ?? 0) <= stamp) continue;
      const traits = this.facts.traits(table);
      for (const [further, more] of traits.inputs) {
        const total = accumulates(table.storage) ? Infinity : days + more;
        if (total <= (reach.get(further) ?? -1)) continue;
        const rebuilt = this.ledger.book(further).rebuiltAfter(stamp, ...windowOf(traits, total, day), true);
        if (rebuilt !== undefined) return `${labelOf(further)} ${rebuilt} is newer`;
        // Taken out first, so that the loop comes to it again.
        reach.delete(further);
        reach.set(further, total);
      }
    }
    return undefined;
  }
}
