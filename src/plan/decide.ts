import type { Day } from '../calendar/day.ts';
import { isBuildable, type Node, type RelationNode } from '../compile/node.ts';
import { accumulates } from '../project/storage.ts';
import { type Demand, demandOf } from './demand.ts';
import { Judge, needsBuilding, type Verdict } from './judge.ts';
import { WHOLE } from './ledger.ts';
import { changesFor } from './record.ts';
import { isRefreshed, mustStartAgain, shapeChange } from './refresh.ts';
import type { Situation } from './situation.ts';
import { newStep, type Step, type StepsByNode } from './step.ts';
import { isExtracted, readsFiles } from './traits.ts';

/** A day that was asked for and is left as it is. */
export interface Kept {
  readonly node: RelationNode;
  readonly day: Day;
  readonly reason: string;
}

export interface Decisions {
  readonly steps: StepsByNode;
  readonly kept: readonly Kept[];
  /** On the ledger as it will be if every step succeeds. */
  readonly judge: Judge;
}

export type OnVerdict = (node: RelationNode, day: Day, verdict: Verdict) => void;

/** Which nodes to build on which days. Each decision is tried on a draft of the ledger, which the next one sees. */
export function decide(situation: Situation, onVerdict?: OnVerdict): Decisions {
  const demand: Demand = new Map();
  for (;;) {
    const decisions = new Round(situation, demand, onVerdict).run();
    if (!demandOf(situation, decisions.steps, demand)) return decisions;
  }
}

class Round {
  private readonly situation: Situation;
  private readonly demand: Demand;
  private readonly onVerdict: OnVerdict | undefined;
  private readonly judge: Judge;
  private readonly steps: StepsByNode = new Map();
  private readonly kept: Kept[] = [];

  constructor(situation: Situation, demand: Demand, onVerdict: OnVerdict | undefined) {
    this.situation = situation;
    this.demand = demand;
    this.onVerdict = onVerdict;
    this.judge = new Judge(situation.judge.facts, situation.judge.ledger.draft());
  }

  run(): Decisions {
    const { targets } = this.situation;
    for (const node of this.judge.facts.graph.order) {
      if (isBuildable(node) && (targets.has(node) || this.demand.has(node))) this.decideNode(node);
    }
    return { steps: this.steps, kept: this.kept, judge: this.judge };
  }

  private decideNode(node: RelationNode): void {
    const { request, targets } = this.situation;
    const selected = targets.has(node);
    const refreshed = selected && isRefreshed(this.situation, node, this.judge);
    const change = refreshed ? undefined : shapeChange(this.judge, node);
    const refusal = change === 'replace' ? undefined : change;
    const everyDay = refreshed && request.fullRefresh === true;
    // `full_refresh: true` on a model says how it is built, not when. A daily one then builds all its days.
    let replaces = refreshed || change === 'replace' || mustStartAgain(this.judge, node);
    const days = this.daysOf(node, refreshed);
    const startsAgain = refreshed && (everyDay || days.some((day) => this.reasonFor(node, day, false)));

    for (const day of days) {
      const found = startsAgain ? { reason: 'full refresh' } : this.reasonFor(node, day, true);
      if (!found) continue;
      const step = newStep({
        node,
        action: 'build',
        day,
        dated: this.judge.facts.traits(node).cadence !== 'undated',
        unselected: !selected,
        replaces,
        refusal,
        ...found,
      });
      this.add(node, step);
      if (refusal) return;
      replaces = false;
    }
  }

  private daysOf(node: RelationNode, refreshed: boolean): readonly Day[] {
    const { facts, ledger } = this.judge;
    const { request, targets } = this.situation;
    const book = ledger.book(node);
    const { cadence } = facts.traits(node);
    const demanded = [...(this.demand.get(node) ?? [])];
    let own: readonly Day[] = [];
    if (targets.has(node) && request.retry) own = [...book.unfinished.values()].map(({ day }) => day);
    else if (targets.has(node)) own = cadence === 'daily' ? facts.days.days : [facts.days.last];
    if (cadence === 'daily') {
      const alsoBuilt = refreshed || (targets.has(node) && !facts.days.named && !request.retry);
      const others = [...demanded, ...(alsoBuilt ? book.days : [])];
      const isCovered = !request.retry && others.every((day, index) => day === own[index]);
      return isCovered ? own : [...new Set([...own, ...others])].sort();
    }
    const held = cadence === 'latest' ? (book.entries.get(WHOLE)?.day ?? []) : [];
    return own.length + demanded.length === 0 ? [] : [...own, ...demanded].concat(held).sort().slice(-1);
  }

  /** Why the day is to be built, if it is. */
  private reasonFor(node: RelationNode, day: Day, note: boolean): Pick<Step, 'reason' | 'provisional'> | undefined {
    const { request, targets } = this.situation;
    const verdict = this.judge.verdict(node, day);
    if (note) this.onVerdict?.(node, day, verdict);
    if (!targets.has(node))
      return this.isNeededAsParent(node, day, verdict)
        ? { reason: 'not selected, but never built for this' }
        : undefined;

    const forced = this.isForced(node, day);
    if (needsBuilding(verdict)) return { reason: verdict.reason, provisional: verdict.inherited && !forced };
    if (!forced) return undefined;
    const kept = request.reload && isExtracted(node) ? undefined : this.whyNotAgain(node, day);
    if (kept === undefined) return { reason: request.retry ? 'left unfinished' : 'asked for' };
    if (note) this.kept.push({ node, day, reason: kept });
    return undefined;
  }

  private isForced(node: RelationNode, day: Day): boolean {
    const { request, behaviour } = this.situation;
    const { days } = this.judge.facts;
    if (request.retry) return this.situation.judge.ledger.book(node).unfinished.has(this.judge.keyOf(node, day));
    if (days.named) return day <= days.last && day >= (days.days[0] ?? day);
    return request.fullRefresh === true || (!behaviour.skip_up_to_date && day === days.last);
  }

  private whyNotAgain(node: RelationNode, day: Day): string | undefined {
    const { unique_key, partition_by, incremental_strategy } = node.config;
    const appends =
      node.storage.kind === 'batches' &&
      (incremental_strategy === 'append' || (unique_key ?? partition_by) === undefined);
    const hasItsBatch = appends && this.situation.behaviour.skip_up_to_date && this.judge.keyOf(node, day) === WHOLE;
    return hasItsBatch ? 'its inputs were appended already' : this.judge.whyKept(node, day);
  }

  private isNeededAsParent(node: RelationNode, day: Day, verdict: Verdict): boolean {
    const { facts, ledger } = this.situation.judge;
    const { cadence, inputs } = facts.traits(node);
    const entry = ledger.book(node).entries.get(this.judge.keyOf(node, day));
    if (cadence === 'daily') return !entry;
    if (!this.situation.existing.has(node) || (cadence === 'latest' && (entry?.day ?? '') < day)) return true;
    const gainsDay = (input: Node): boolean =>
      this.steps.get(input)?.some((step) => !ledger.book(input).entries.has(step.day)) ?? false;
    return needsBuilding(verdict) && [...inputs.keys()].some(gainsDay);
  }

  private add(node: RelationNode, step: Step): void {
    const { ledger, facts } = this.judge;
    const steps = this.steps.get(node);
    if (steps) steps.push(step);
    else this.steps.set(node, [step]);

    const stamp = ledger.nextStamp();
    const key = this.judge.keyOf(node, step.day);
    const loaded = ledger.book(node).entries.get(key)?.digest;
    const digest = facts.files.get(node)?.get(key) === 'changed' ? undefined : loaded;
    const lastBuilt = step.replaces ? undefined : this.situation.judge.ledger.book(node).days.at(-1);
    const publication = {
      node,
      day: step.day,
      stamp,
      replaced: step.replaces === true,
      existed: this.situation.existing.has(node),
      // Only the build can tell, so the plan assumes the worst.
      restatedLaterDays: accumulates(node.storage) && lastBuilt !== undefined && lastBuilt > step.day,
      dirty: false,
      files: readsFiles(node) ? { signature: '', digest: digest ?? String(stamp) } : undefined,
    };
    ledger.apply(changesFor(this.judge, publication));
  }
}
