import { ALL_DAYS, between, includes, only } from '../../calendar/day-set.ts';
import { type Day, dayInZone, FAR_PAST, laterOf } from '../../calendar/day.ts';
import { daysRead, SAME_DAY } from '../../calendar/window.ts';
import { isBuildable, type RelationNode } from '../../compile/node.ts';
import type { Warehouse } from '../../engine/engine.ts';
import type { State } from '../../engine/state.ts';
import type { FactChange } from '../../ledger/change.ts';
import { type DayColumn, type Entry, type Mark, type Read, type TableKey, WHOLE } from '../../ledger/facts.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { destinationOf } from '../../materialize/external/location.ts';
import { withSession } from '../../workspace/connect.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { endDayOf } from '../days.ts';
import { seedsOf } from '../outdated.ts';
import { Outline, readsFiles } from '../outline.ts';
import { Probe } from '../probe.ts';
import { hashOf } from '../sql/code.ts';
import { readerOf } from '../sql/reader.ts';
import { type SqlReader, readingOf } from '../sql/reads.ts';
import { migratedFiles } from './format-1-files.ts';
import { type OldEntry, type OldTable, oldTraitsOf, readOldTable } from './format-1-state.ts';

/** Fills the ledger from the records of format 1. No table is touched, and the next run stores the result. */
export async function migrateFormat1(
  state: State,
  ledger: Ledger,
  workspace: Workspace,
  warehouse: Warehouse,
): Promise<void> {
  const tables = new Map([...state].map(([table, values]) => [table, readOldTable(values)]));
  await withSession(warehouse, async (session) => {
    const probe = new Probe(async () => session);
    const migration = new Migration(
      tables,
      readerOf(workspace, new Outline(workspace.graph), ledger, probe, session),
      probe,
    );
    const nodes = new Map(workspace.graph.order.filter(isBuildable).map((node) => [ledger.keyOf(node), node]));
    for (const [table, old] of tables) migration.record(table, old, nodes.has(table));
    for (const [table, node] of nodes) await migration.node(node, tables.get(table));
  });
}

/** The code of a build that today's project wouldn't give. */
const OLDER = 'older';

class Migration {
  private readonly traits: ReturnType<typeof oldTraitsOf>;
  private readonly today: Day;
  private readonly end: Day;

  constructor(
    private readonly tables: ReadonlyMap<TableKey, OldTable>,
    private readonly reader: SqlReader,
    private readonly probe: Probe,
  ) {
    const { project, invocation } = reader.workspace;
    this.traits = oldTraitsOf(reader.outline);
    this.today = dayInZone(invocation.startedAt, project.timezone);
    this.end = endDayOf(project, invocation.startedAt);
  }

  record(table: TableKey, { record, entries, unfinished }: OldTable, hasNode: boolean): void {
    const layout = record?.shape === 'whole' ? undefined : record?.shape;
    const version = entries.has(WHOLE) ? 1 : undefined;
    const kept = record && {
      node: record.node,
      relation: record.relation,
      created: record.created,
      docs: record.docs,
      layout,
      version,
    };
    this.reader.ledger.apply([{ table, record: kept ?? null }]);
    for (const [key, value] of unfinished) this.set(table, { fact: 'unfinished', days: only(key), value });
    // Its model may come back, as when it is only switched off.
    const reads = Object.keys(record?.reading ?? {}).map((input) => ({ table: input, window: SAME_DAY }));
    for (const [key, { day, firstDay, accumulated }] of hasNode ? [] : entries)
      this.set(table, {
        fact: 'built',
        days: only(key),
        value: { code: OLDER, reads, day, firstDay, irreplaceable: accumulated && NOT_KEPT },
      });
  }

  async node(node: RelationNode, old: OldTable | undefined): Promise<void> {
    if (!old?.record || old.entries.size === 0) return;
    const { ledger, outline, code, workspace } = this.reader;
    const table = ledger.keyOf(node);
    const latest = [...old.entries.keys()].findLast((key) => key <= this.today);
    const isBatches = !outline.isDaily(node) && node.storage.kind === 'batches';
    for (const [key, entry] of old.entries) {
      const day = key === WHOLE ? (entry.day ?? this.end) : key;
      const variant = { day, isFirstDay: entry.firstDay === true, isIncremental: !entry.opening };
      const { reads, outside } = await readingOf(node, variant, this.reader);
      const hasSameData = entry.basis === this.basisOf(node);
      const value: Entry = {
        code: entry.code === this.traits(node).code ? await code.of(node) : `${OLDER} ${entry.code}`,
        seeds: hasSameData || !this.hasNewer(node, entry, 'seed') ? seedsOf(node, { outline, planned: ledger }) : OLDER,
        day: entry.day,
        reads,
        outside: outside.length > 0 ? outside : undefined,
        saw: isBatches
          ? Object.fromEntries(
              reads.filter((read) => this.tables.get(read.table)?.entries.has(WHOLE)).map((read) => [read.table, 1]),
            )
          : undefined,
        firstDay: entry.firstDay,
        irreplaceable: entry.accumulated && !this.hadOnlySeeds(node, old) ? NOT_KEPT : undefined,
      };
      this.set(table, { fact: 'built', days: only(key), value });
      const isLatest = key === WHOLE || (key === latest && key >= this.end);
      const mark = this.markOf(old, key, entry, reads, {
        isLatest,
        hasSameData: hasSameData && (isBatches || key !== WHOLE),
      });
      if (mark) this.set(table, { fact: 'marks', days: only(key), value: mark });
      if (!isLatest && !(hasSameData && this.hasOnlySources(node, reads))) this.noteLostVersions(key, entry, reads);
      if (readsFiles(node))
        this.set(table, {
          fact: 'files',
          days: only(key),
          value: await migratedFiles(node, key, day, entry, workspace, this.probe),
        });
    }
    if (outline.isDaily(node)) await this.noteColumns(node, latest);
    const { record } = ledger.of(node);
    if (node.kind === 'model' && node.storage.kind === 'external' && record) {
      const day = old.entries.get(WHOLE)?.day ?? this.end;
      ledger.apply([
        {
          table,
          record: { ...record, output: destinationOf({ ...workspace, node, renderOptions: { day } }).location },
        },
      ]);
    }
  }

  private set(table: TableKey, change: FactChange): void {
    this.reader.ledger.apply([{ table, ...change }]);
  }

  private wholeOf(node: RelationNode): OldEntry | undefined {
    return this.tables.get(this.reader.ledger.keyOf(node))?.entries.get(WHOLE);
  }

  private basisOf(node: RelationNode): string | undefined {
    const { origins } = this.traits(node);
    return origins.length === 0
      ? undefined
      : hashOf(origins.map((origin) => this.wholeOf(origin)?.digest ?? '').sort());
  }

  private hasNewer(node: RelationNode, { stamp }: OldEntry, kind: RelationNode['kind']): boolean {
    return this.traits(node).origins.some(
      (origin) => origin.kind === kind && (this.wholeOf(origin)?.stamp ?? 0) > stamp,
    );
  }

  private hasOnlySources(node: RelationNode, reads: readonly Read[]): boolean {
    const sources = new Set(this.traits(node).origins.map((origin) => this.reader.ledger.keyOf(origin)));
    return reads.every(({ table }) => sources.has(table) || !this.tables.get(table)?.entries.has(WHOLE));
  }

  /** Format 1 took a change of a seed for a loss of history. Seeds are code, so such a model can start again after all. */
  private hadOnlySeeds(node: RelationNode, { record }: OldTable): boolean {
    const { origins, volatile } = this.traits(node);
    const isFromDays = node.storage.kind === 'batches' && this.reader.outline.dailyInputs(node).size > 0;
    return isFromDays && record?.created === true && !volatile && origins.every(({ kind }) => kind === 'seed');
  }

  private markOf(
    own: OldTable,
    key: Day,
    entry: OldEntry,
    reads: readonly Read[],
    { isLatest, hasSameData }: { isLatest: boolean; hasSameData: boolean },
  ): Mark | undefined {
    const stale = (reason: string, corrected?: Day): Mark => ({ state: 'stale', reason, corrected });
    if (entry.early) return stale('it was extracted before the day had ended');
    if (entry.dirty) return stale('it read a table that was out of date');
    if (key > this.today) return stale('it was built before its day');
    for (const { table, window } of reads) {
      const input = this.tables.get(table);
      const whole = input?.entries.get(WHOLE);
      const isSameFile = hasSameData && whole?.digest !== undefined;
      if (whole && isLatest && whole.stamp > entry.stamp && !isSameFile) return stale(`${table} is newer`);
      if (whole || !input) continue;
      const days = window ? daysRead(window, only(key === WHOLE ? (entry.day ?? this.end) : key)) : ALL_DAYS;
      // The code that built the day may not have had this input. Then only a correction counts.
      const since = own.record?.reading && input !== own ? (own.record.reading[table] ?? Infinity) : 0;
      for (const [day, { stamp, restated = 0, again }] of input.entries) {
        const when = includes(days, day) ? stamp : day < key ? restated : 0;
        if (when > Math.max(entry.stamp, since) && (again || since <= entry.stamp))
          return stale(`${table} ${day} is newer`, key === WHOLE && day <= (entry.day ?? FAR_PAST) ? day : undefined);
      }
    }
    return undefined;
  }

  /** Format 1 kept no past of undated tables, so what this day and those before it saw is version 0, which is gone. */
  private noteLostVersions(day: Day, { stamp }: OldEntry, reads: readonly Read[]): void {
    for (const { table } of reads.filter(
      (read) => (this.tables.get(read.table)?.entries.get(WHOLE)?.stamp ?? 0) > stamp,
    )) {
      const last =
        this.reader.ledger
          .of(table)
          .versions.daysWhere((version) => version === 0)
          .at(-1)?.to ?? day;
      this.set(table, { fact: 'versions', days: ALL_DAYS, value: 1 });
      this.set(table, { fact: 'versions', days: between(FAR_PAST, laterOf(last, day)), value: 0 });
    }
  }

  /** Format 1 didn't record what each day delivered. A source's column that has gaps on the last day may be one that comes and goes. */
  private async noteColumns(node: RelationNode, latest: Day | undefined): Promise<void> {
    const { ledger, workspace } = this.reader;
    const { dialect } = workspace.engine;
    const from = dialect.relationName(node.relation);
    const stored = (await this.probe.describe(from)) ?? [];
    const gaps = stored.map(({ name }) => `count(*) = 0 or count(*) > count(${dialect.quoteName(name)})`);
    const sql = `select ${gaps.join(', ')} from ${from} as stored where dt = '${latest}'`;
    const sparse = readsFiles(node)
      ? await this.probe.ask(sql, async (session) => (await session.query(sql)).rows[0])
      : [];
    const value = stored.map((column, index): DayColumn => ({
      ...column,
      assumed: true,
      optional: sparse?.[index] === true || undefined,
    }));
    this.set(ledger.keyOf(node), { fact: 'columns', days: ledger.of(node).built.days, value });
  }
}

const NOT_KEPT = 'what it took in earlier was not kept';
