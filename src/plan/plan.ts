import { FAR_FUTURE, FAR_PAST } from '../calendar/day.ts';
import type { Compiler } from '../compile/compiler.ts';
import { isBuildable, labelOf, type Node, type RelationNode } from '../compile/node.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import { locate } from '../diagnostics/location.ts';
import { cadencesOf } from '../graph/cadence.ts';
import type { Graph } from '../graph/graph.ts';
import type { Project } from '../project/project.ts';
import { runDaysOf } from './days.ts';
import { decide, type Kept } from './decide.ts';
import { addGates, rankNodes } from './gates.ts';
import { Judge } from './judge.ts';
import { type Change, WHOLE } from './ledger.ts';
import { addPassingSteps, link, linkSteps } from './links.ts';
import { docsOf } from './record.ts';
import type { PlanRequest } from './request.ts';
import type { Situation } from './situation.ts';
import { newStep, type Step, type StepsByNode } from './step.ts';
import { type Holdings, surveyFiles } from './survey.ts';
import { addTestSteps, blockOnTests } from './test-steps.ts';
import { traitsOf } from './traits.ts';

export interface PlanContext {
  readonly project: Project;
  readonly compiler: Compiler;
  readonly graph: Graph;
  readonly now: Date;
  readonly holdings: Holdings;
}

export interface Plan {
  /** Oldest day first, and within a day parents first. Of the steps that can start, the earliest here goes next. */
  readonly steps: readonly Step[];
  readonly kept: readonly Kept[];
  /** To be stored before the first step. */
  readonly corrections: readonly Change[];
  /** False in a project that asks for nothing that needs a ledger, whose warehouse then holds only its own tables. */
  readonly keepsLedger: boolean;
  /** On the live ledger. */
  readonly before: Judge;
  /** On the ledger as it will be if every step succeeds. */
  readonly after: Judge;
}

export async function makePlan(context: PlanContext, request: PlanRequest): Promise<Plan> {
  const { situation, corrections, keepsLedger } = await assess(context, request);
  const { judge } = situation;
  const { steps, kept, judge: after } = decide(situation);
  refuseUnsupported(steps.keys());
  const built = new Set(steps.keys());
  addPassingSteps(judge, steps);
  const ranks = addTests(situation, steps, after);
  addDescribingSteps(situation, steps, built);

  const dayOf = (step: Step): string =>
    step.dated ? step.day : judge.facts.traits(step.node).inputs.size > 0 ? FAR_FUTURE : FAR_PAST;
  const byDayThenRank = (a: Step, b: Step): number => {
    const [first, second] = [dayOf(a), dayOf(b)];
    return first === second ? (ranks.get(a.node) ?? 0) - (ranks.get(b.node) ?? 0) : first < second ? -1 : 1;
  };
  return {
    steps: inWorkingOrder([...steps.values()].flat().sort(byDayThenRank)),
    kept,
    corrections: [...corrections, ...settledMarks(situation, steps)],
    keepsLedger,
    before: judge,
    after,
  };
}

/** Gathers the facts that decisions are made from. */
export async function assess(
  { project, compiler, graph, now, holdings }: PlanContext,
  request: PlanRequest,
): Promise<Pick<Plan, 'corrections' | 'keepsLedger'> & { readonly situation: Situation }> {
  const { ledger, existing } = holdings;
  const { behaviour } = project;
  const buildable = graph.order.filter(isBuildable);
  const builtDays = new Set<string>();
  const unfinishedDays = new Set<string>();
  for (const node of buildable) {
    const book = ledger.book(node);
    for (const day of book.days) builtDays.add(day);
    for (const key of book.unfinished.keys()) if (key !== WHOLE) unfinishedDays.add(key);
  }
  const days = runDaysOf(project, now, request, builtDays, unfinishedDays);
  const targets = buildable.filter((node) => request.selected.has(node) && isBuiltBy(request.command, node, project));

  const named = new Set(days.named && !request.fullRefresh ? days.days : builtDays);
  const { files, corrections } = await surveyFiles(targets, ledger, (day) => named.has(day), {
    project,
    compiler,
    day: days.last,
  });
  ledger.apply(corrections);
  const cadences = cadencesOf(graph);
  const judge = new Judge({ graph, traits: traitsOf(graph, cadences), days, files }, ledger);
  const hasDays = buildable.some(({ id }) => cadences.get(id) !== 'undated');
  return {
    situation: { judge, request, behaviour, targets: new Set(targets), existing },
    corrections: [...holdings.corrections, ...corrections],
    keepsLedger: behaviour.skip_up_to_date || behaviour.build_parents || hasDays || holdings.recorded,
  };
}

function isBuiltBy(command: PlanRequest['command'], node: RelationNode, { behaviour }: Project): boolean {
  if (command === 'run') return behaviour.build_parents || node.kind === 'model' || node.kind === 'source';
  if (command === 'snapshot') return node.config.materialized === 'snapshot';
  return command === 'build' || (command === 'seed' && node.kind === 'seed');
}

function refuseUnsupported(nodes: Iterable<Node>): void {
  const refused = [...nodes].filter(({ unsupported }) => unsupported !== undefined);
  if (refused.length === 0) return;
  throw new WhError(
    refused.map((node) => ({
      code: 'unsupported',
      message: `${labelOf(node)} can't be built: ${node.unsupported}`,
      hint: `Leave it out with --exclude ${labelOf(node)}+`,
      location: locate(node.file, node.offset),
    })),
  );
}

/** Adds gates and test steps, links all steps, and gives the order of the nodes that this rests on. */
function addTests({ judge, request, behaviour }: Situation, steps: StepsByNode, after: Judge): Map<Node, number> {
  const { graph } = judge.facts;
  const { command, selected, excluded, skipTests } = request;
  const gates =
    behaviour.test_before_publish && !skipTests
      ? graph.order.filter((node) => node.kind === 'test').filter((test) => !excluded?.has(test))
      : [];
  const ranks = rankNodes(graph, gates);
  const gating = addGates(graph, steps, gates, ranks);

  const testsToo = (command === 'test' || command === 'build') && !skipTests;
  const alone = testsToo
    ? graph.order.filter(
        (node) => (node.kind === 'test' || node.kind === 'unit_test') && selected.has(node) && !gating.has(node),
      )
    : [];
  const dataTests = alone.filter(({ kind }) => kind === 'test');
  const unitTests = alone.filter(({ kind }) => kind === 'unit_test');
  addTestSteps(after, steps, dataTests);
  if (command === 'build') addPassingSteps(judge, steps);
  linkSteps(judge, steps);
  addTestSteps(after, steps, unitTests);
  // A unit test takes its column types from the model's parents.
  for (const test of unitTests) {
    const parents = test.kind === 'unit_test' ? graph.parents(test.subject) : [];
    for (const step of steps.get(test) ?? [])
      for (const parent of parents) link(step, steps, parent, FAR_PAST, FAR_FUTURE);
  }
  // Where tests are gates, what is published has passed them, and those that run again here hold nothing back.
  if (command === 'build') blockOnTests(graph, steps, behaviour.test_before_publish ? unitTests : alone);
  return ranks;
}

function addDescribingSteps(
  { judge, targets, request }: Situation,
  steps: StepsByNode,
  built: ReadonlySet<Node>,
): void {
  for (const node of request.retry ? [] : targets) {
    const { table, entries } = judge.ledger.book(node);
    if (built.has(node) || !isBuildable(node) || entries.size === 0 || table?.docs === docsOf(node)) continue;
    const step = newStep({
      node,
      action: 'describe',
      day: judge.facts.days.last,
      dated: false,
      reason: 'its descriptions changed',
    });
    steps.set(node, [...(steps.get(node) ?? []), step]);
  }
}

/** A plain run leaves nothing unfinished, so a mark that it has no step for, such as that of a mistyped day, is void. */
function settledMarks({ judge, targets }: Situation, steps: StepsByNode): Change[] {
  if (judge.facts.days.named) return [];
  return [...targets].flatMap((node) => {
    const planned = (key: string): boolean =>
      steps.get(node)?.some(({ action, day }) => action === 'build' && (key === WHOLE || key === day)) ?? false;
    const marks = [...judge.ledger.book(node).unfinished.keys()].filter((key) => !planned(key));
    return marks.map((key) => ({ scope: judge.ledger.scopeOf(node), key, unfinished: null }));
  });
}

/** Moves each step's prerequisites ahead of it, so that the list can also be read as the order of a run. */
function inWorkingOrder(steps: readonly Step[]): Step[] {
  const ordered = new Set<Step>();
  const entered = new Set<Step>();
  for (const start of steps) {
    const path = [start];
    for (let step = path.at(-1); step; step = path.at(-1)) {
      if (entered.has(step)) ordered.add(path.pop() ?? step);
      else {
        entered.add(step);
        for (const earlier of [...step.after].toReversed()) if (!entered.has(earlier)) path.push(earlier);
      }
    }
  }
  return [...ordered];
}
