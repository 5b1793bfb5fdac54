import type { Hook, RenderedSql } from '../../compile/compiler.ts';
import type { RelationNode } from '../../compile/node.ts';
import { type Diagnostic, WhError } from '../../diagnostics/diagnostic.ts';
import { findFiles } from '../../ingest/index.ts';
import type { Built } from '../../materialize/build.ts';
import { hasCustomMaterialization } from '../../materialize/custom.ts';
import { materialize } from '../../materialize/index.ts';
import { sideTablesOf } from '../../materialize/side-table.ts';
import { changesFor, docsOf, type Publication, shapeOf } from '../../plan/record.ts';
import type { Step } from '../../plan/step.ts';
import { readsFiles } from '../../plan/traits.ts';
import { isIncremental as addsToItsTable } from '../../project/storage.ts';
import { AsOf } from './as-of.ts';
import { writeComments } from './comments.ts';
import { commit, renderOptionsOf, type StepContext } from '../context.ts';
import type { TestResult } from './data-test.ts';
import { keepStoredFailures, runGates } from './gate.ts';
import { newBuild } from './new-build.ts';
import { isFailure, type Outcome, startOutcome } from '../outcome.ts';
import { traced } from '../../compile/trace.ts';

/** The kinds that store rows. Any other may store its SQL, which then can't name a step's temporary views. */
const STORES_ROWS = new Set(['table', 'incremental', 'snapshot', 'external']);

/** Build, test, publish and record one node for one day, all in one transaction. */
export class BuildStep {
  /** Once true, a failure no longer means that the old rows stay. */
  published = false;
  private readonly context: StepContext;
  private readonly step: Step;
  private readonly node: RelationNode;
  private readonly selects: RenderedSql[] = [];
  private readonly warnings: Diagnostic[] = [];
  private gates: readonly TestResult[] = [];
  private built: Built | undefined;

  constructor(context: StepContext, step: Step, node: RelationNode) {
    this.context = context;
    this.step = step;
    this.node = node;
  }

  async run(): Promise<Outcome[]> {
    const end = startOutcome(this.node, this.context);
    let faults: readonly Diagnostic[] = [];
    try {
      await this.attempt();
    } catch (error) {
      if (!(error instanceof WhError)) throw error;
      faults = error.diagnostics.map((found) =>
        found.location ? found : { ...found, location: { file: this.node.file.path } },
      );
    } finally {
      if (!this.published) await this.built?.outside?.discard();
    }
    const tests = this.gates.map(({ outcome }) => outcome);
    const common = { sql: this.selects.at(-1)?.sql, diagnostics: [...this.warnings, ...faults] };
    if (this.published && faults.length === 0)
      return [end({ ...common, status: 'success', rows: this.built?.rows }), ...tests];
    const message = this.published
      ? 'published, but a hook failed after that'
      : tests.some(isFailure)
        ? 'not published, because a test failed'
        : undefined;
    return [end({ ...common, status: 'error', message, published: this.published }), ...tests];
  }

  private async attempt(): Promise<void> {
    const { context, node, step } = this;
    const { session } = context;
    const refusal = step.refusal ?? context.leaks.get(node.id);
    if (refusal) throw new WhError(refusal);
    const start = await this.observe();
    const pre = this.hooks('pre');
    const post = this.hooks('post');
    const isLate = ({ inTransaction }: Hook): boolean => !inTransaction || !session.transactional;

    // It means the same in the hooks as in the select, even once a first build has made the table.
    const isIncremental =
      addsToItsTable(node.storage) && !step.replaces && (await session.kindOf(node.relation)) === 'table';
    const runHooks = (hooks: readonly Hook[]): Promise<void> => this.runHooks(hooks, isIncremental);

    await runHooks(pre.filter(({ inTransaction }) => !inTransaction));
    await session.begin();
    await runHooks(pre.filter(({ inTransaction }) => inTransaction));
    const existing = await session.kindOf(node.relation);
    const replaced = step.replaces === true || existing === undefined;
    const built = (this.built = await this.write(replaced ? undefined : existing));
    await runHooks(post.filter((hook) => !isLate(hook)));

    this.gates = await runGates(context, step, built.batch);
    if (this.gates.some(({ outcome }) => isFailure(outcome))) {
      await session.rollback();
      return keepStoredFailures(context, this.gates);
    }
    await built.outside?.publish();
    if (replaced || this.commentsMayDiffer(built)) await writeComments(context, node, built.comments);
    const publication = {
      ...start,
      node,
      day: step.day,
      replaced,
      existed: existing !== undefined,
      restatedLaterDays: built.restatedLaterDays === true,
    };
    await commit(context, context.plan.keepsLedger ? changesFor(context.plan.before, publication) : []);
    this.published = true;
    await runHooks(post.filter(isLate));
  }

  /** Taken before anything is read, so that a change during the build is seen by the next run. */
  private async observe(): Promise<Pick<Publication, 'stamp' | 'dirty' | 'files'>> {
    const {
      node,
      step,
      context: { plan, workspace, request },
    } = this;
    const stamp = plan.before.ledger.nextStamp();
    if (!plan.keepsLedger) return { stamp, dirty: false };
    // Any other node is found out by its parents' stamps.
    const keepsBatches = plan.before.facts.traits(node).cadence === 'daily' || node.storage.kind === 'batches';
    const dirty =
      request.empty === true || (keepsBatches && plan.before.readsOutdated(node, step.day, plan.after.ledger));
    const found = readsFiles(node) ? findFiles(node, step.day, workspace) : undefined;
    return { stamp, dirty, files: found && { signature: found.signature, digest: await found.digest() } };
  }

  private async write(existing: 'table' | 'view' | undefined): Promise<Built> {
    const { context, node, step } = this;
    const { session, plan } = context;
    const asOf = new AsOf(context);
    if (step.dated && STORES_ROWS.has(node.config.materialized)) await asOf.prepareParents(node);
    const shape = plan.before.ledger.book(node).table?.shape;
    if (shape !== undefined && shape !== shapeOf(node, plan.before.facts.traits(node))) {
      for (const side of sideTablesOf(node.relation))
        if (await session.kindOf(side)) await session.write(side, { kind: 'drop' });
    }
    const build = newBuild(context, node, {
      existing,
      substitute: asOf.substitute,
      rendered: this.selects,
      warnings: this.warnings,
    });
    return traced(this.selects, async () => {
      if (node.config.sql_header) await session.execute(node.config.sql_header);
      return materialize(build);
    });
  }

  /** A daily table keeps its comments from day to day. */
  private commentsMayDiffer({ comments, outside }: Built): boolean {
    const {
      node,
      context: {
        plan: { before },
      },
    } = this;
    const { cadence, code } = before.facts.traits(node);
    const book = before.ledger.book(node);
    const sameCode = book.entries.get(book.days.at(-1) ?? '')?.code === code;
    return (
      cadence !== 'daily' ||
      !sameCode ||
      book.table?.docs !== docsOf(node) ||
      comments !== undefined ||
      outside !== undefined
    );
  }

  private hooks(moment: 'pre' | 'post'): readonly Hook[] {
    const {
      node,
      context: {
        workspace: { compiler },
      },
    } = this;
    // A materialization of the project's own runs the hooks itself.
    return node.kind !== 'source' && node.kind !== 'seed' && hasCustomMaterialization(node, compiler)
      ? []
      : compiler.hooks(node, moment);
  }

  private async runHooks(hooks: readonly Hook[], isIncremental: boolean): Promise<void> {
    const { context } = this;
    for (const hook of hooks) {
      const rendered = await hook.render({ ...renderOptionsOf(context), isIncremental });
      if (rendered.sql.trim() !== '') await traced([rendered], () => context.session.execute(rendered.sql));
    }
  }
}
