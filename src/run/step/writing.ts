import { isDeepStrictEqual } from 'node:util';
import { intersection, only, without } from '../../calendar/day-set.ts';
import type { Day } from '../../calendar/day.ts';
import type { RenderedSql } from '../../compile/compiler.ts';
import { labelOf, type RelationNode } from '../../compile/node.ts';
import { traced } from '../../compile/trace.ts';
import { type Diagnostic, WhError } from '../../diagnostics/diagnostic.ts';
import { findColumn, type RelationKind } from '../../engine/relation.ts';
import { WRITE_CONFLICT } from '../../engine/sql-error.ts';
import type { Change } from '../../ledger/change.ts';
import { type DayColumns, daysReshaped } from '../../ledger/columns.ts';
import { WHOLE } from '../../ledger/facts.ts';
import type { Build, Built } from '../../materialize/build.ts';
import type { Typed } from '../../materialize/columns.ts';
import { materialize } from '../../materialize/index.ts';
import { recordVersion, type Tracked } from '../../materialize/past/record.ts';
import { sideTablesOf } from '../../materialize/side-table.ts';
import { lostAny } from '../../plan/files.ts';
import { holdsNothing } from '../../plan/outline.ts';
import type { BuildOrder, Step } from '../../plan/step.ts';
import type { StepContext } from '../context.ts';
import { AsOf } from './as-of.ts';
import { checkLostColumns } from './lost-columns.ts';
import { newBuild } from './new-build.ts';
import type { Observed } from './observe.ts';

/** Has a step's node written by its materializer, and gathers what the report and the ledger are to be told. */
export class Writing {
  readonly selects: RenderedSql[] = [];
  readonly warnings: Diagnostic[] = [];
  readonly notes: string[] = [];
  columns: DayColumns | undefined;
  tracked: Tracked | undefined;
  private rewound: readonly RelationNode[] = [];
  private readonly learned: Change[] = [];

  constructor(
    private readonly context: StepContext,
    private readonly step: Step,
    private readonly node: RelationNode,
    private readonly order: BuildOrder,
  ) {}

  async write(
    existing: RelationKind | undefined,
    { reading, files }: Observed,
    isIncremental: boolean,
  ): Promise<Built> {
    const { context, node, step, order } = this;
    const { session, journal, request, plan } = context;
    const history = journal.ledger.of(order.table);
    const isSelect = (node.kind === 'model' || node.kind === 'snapshot') && plan.keepsLedger;
    const lost = isSelect ? await checkLostColumns(context, node, reading.reads, isIncremental) : undefined;
    this.warnings.push(...(lost?.warnings ?? []).map((warning) => ({ ...warning, severity: 'warning' as const })));

    // What stores its SQL can't name a step's temporary views.
    const storesRows = !holdsNothing(node) && node.storage.kind !== 'custom';
    const asOf = new AsOf(context, {
      ahead: storesRows ? step.asOf : [],
      sight: { reads: reading.reads, sees: order.sees, changes: this.learned },
    });
    this.rewound = asOf.rewound;
    await asOf.prepareParents(node);
    const dropsPast = request.discardHistory === true && order.replaces === 'refresh';
    if (history.record && (dropsPast || history.record.layout !== order.record.layout)) {
      for (const side of sideTablesOf(node.relation, history.record))
        if (await session.kindOf(side)) await session.write(side, { kind: 'drop' });
    }

    const copiedOn = order.extraction?.record?.copiedOn;
    if (copiedOn) this.warnings.push(missedCopy(step, copiedOn));
    const { times = [], only: isAll = false } = order.eventTimes ?? {};
    const build: Build = {
      ...newBuild(context, node, { existing, substitute: asOf.substitute, rendered: this.selects }),
      olderDays: existing ? history.built.daysWhere(({ code }) => code !== order.code) : [],
      picksRows: !request.reload && !request.discardHistory && reading.reads.some(({ onlyPicks }) => onlyPicks),
      eventTimes: isAll ? times : [...times, undefined],
      extraction: order.extraction,
      isGated: step.gates.length > 0,
      warn: (diagnostic) => this.warnings.push({ ...diagnostic, severity: 'warning' }),
      note: (message) => this.notes.push(message),
      isLeftOver: (name) => findColumn(lost?.leftOver ?? [], name) !== undefined,
      beforeReplacing: (rows) => (dropsPast ? Promise.resolve(rows) : this.track(build, rows, files)),
      recordColumns: (columns) => (this.columns = columns),
      requireAlone: () => this.requireAlone(),
    };
    return traced(this.selects, async () => {
      if (node.config.sql_header) await session.execute(node.config.sql_header);
      return materialize(build);
    });
  }

  /** Mending an undated source doesn't mend a day that reads its past, which whoever looks into a failure has to know. */
  afterFailure(): Diagnostic[] {
    const { name, day } = this.step;
    return this.rewound.map((source) => ({
      code: 'read-kept-past',
      severity: 'warning',
      message: `${name} read ${labelOf(source)} as it was for ${day}, and not as it is now.`,
      hint: `To build the day from today's rows: wh run --date ${day} --reload`,
    }));
  }

  /** What the ledger is to say besides that the day is built. It comes after that, when a replaced table is forgotten. */
  changes(replaced: boolean): Change[] {
    const { context, order, columns, step } = this;
    const { table } = order;
    const changes = [...this.learned, ...(this.tracked?.changes ?? [])];
    if (!columns) return changes;
    const before = context.journal.ledger.of(table).columns;
    const known = new Set(replaced ? [] : before.stretches);
    for (const { value, ...span } of columns.stretches.filter((stretch) => !known.has(stretch))) {
      const same = replaced ? [] : before.touching([span]).filter((old) => isDeepStrictEqual(old.value, value));
      const days = without([span], same);
      if (days.length > 0) changes.push({ table, fact: 'columns', days, value });
    }
    const gone = replaced ? [] : without(before.days, columns.days);
    if (gone.length > 0) changes.push({ table, fact: 'columns', days: gone, value: null });
    if (replaced || step.key === WHOLE) return changes;

    const reshaped = without(daysReshaped(context.session.dialect, before, columns), only(step.day));
    const changed = intersection(reshaped, context.journal.ledger.of(table).built.days);
    if (changed.length === 0) return changes;
    context.reshaped.push(step.node);
    return [...changes, { table, changed, reason: `the columns of ${step.name} changed`, corrects: true }];
  }

  private async track(build: Build, rows: Typed, files: Observed['files']): Promise<Typed> {
    const { table, versioning } = this.order;
    const { session, journal } = this.context;
    const history = journal.ledger.of(table);
    if (!versioning || this.node.kind !== 'source' || !history.built.has(WHOLE)) return rows;
    const staged = { sql: `select * from ${await session.stage(rows.sql)} as loaded`, columns: rows.columns };
    this.tracked = await recordVersion(build, staged, {
      ...versioning,
      table,
      history,
      lostFiles: lostAny(history.files.get(WHOLE), files),
    });
    return staged;
  }

  /** A step that is reading the table meanwhile would compute with the old type, and nothing would find that out. */
  private requireAlone(): void {
    const { context, node } = this;
    if (context.isAlone || context.workspace.graph.children(node.id).every(({ kind }) => kind === 'test')) return;
    throw new WhError({
      code: WRITE_CONFLICT,
      message: `${labelOf(node)} has to be altered while no other step runs.`,
    });
  }
}

function missedCopy({ name, day }: Step, copiedOn: Day): Diagnostic {
  return {
    code: 'late-copy',
    severity: 'warning',
    message: `${name} for ${day} is a copy of the table as it is today, ${copiedOn}, and not as it was on that day.`,
    hint: 'A live table keeps no past, so load: daily needs a run on the day after each day.',
  };
}
