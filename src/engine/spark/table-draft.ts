import { type Column, findColumn, type Relation } from '../relation.ts';
import type { ColumnRename, Write } from '../write.ts';
import type { Catalog, TableDescription, TableLayout } from './catalog.ts';
import { fullName, nameList, quoteName, quoteText } from './dialect.ts';
import { describeQuery } from './results.ts';
import { asColumns, rowChange, type RowWrite } from './row-change.ts';
import type { Scratch } from './scratch.ts';
import type { Statements } from './server.ts';
import { textOrNull, type Partition } from './steps.ts';
import type { WorkTables } from './work-tables.ts';

/** A table as a transaction has made it, while the table itself is untouched. */
export type TableDraft = TableLayout & { readonly relation: Relation } & (
    | { readonly kind: 'whole'; readonly stage: Relation }
    /** `stage` has all the rows of the `touched` partitions, of which those `emptied` have none. */
    | {
        readonly kind: 'partial';
        readonly stored: TableDescription;
        readonly stage: Relation | undefined;
        readonly stagedRows: number;
        readonly touched: readonly Partition[];
        readonly emptied: readonly Partition[];
      }
  );

export interface Bench {
  readonly statements: Statements;
  readonly catalog: Catalog;
  readonly scratch: Scratch;
  readonly work: WorkTables;
}

export interface Drafted {
  readonly draft: TableDraft;
  readonly rows?: number | undefined;
}

export async function untouched({ catalog }: Bench, relation: Relation): Promise<TableDraft & { kind: 'partial' }> {
  const stored = await catalog.describe(relation);
  const { columns, partitionBy } = stored;
  return {
    kind: 'partial',
    relation,
    columns,
    partitionBy,
    stored,
    stage: undefined,
    stagedRows: 0,
    touched: [],
    emptied: [],
  };
}

/** What to put after `from`. */
export function readDraft(draft: TableDraft): string {
  if (draft.kind === 'whole') return fullName(draft.stage);
  const { relation, columns, stored, stage, touched } = draft;
  const kept = asColumns(
    columns,
    stored.columns.map(({ name }) => name),
    'published',
  );
  const published = `select ${kept} from ${fullName(relation)} as published where not ${within(draft, touched)}`;
  return `(${published}${stage ? ` union all select ${nameList(columns)} from ${fullName(stage)}` : ''})`;
}

export async function draftNew(bench: Bench, relation: Relation, write: Write & { kind: 'table' }): Promise<Drafted> {
  const selected = await describeQuery(bench.statements, write.sql);
  const partitions = (write.partitionBy ?? []).flatMap((name) => findColumn(selected, name) ?? []);
  const others = selected.filter((column) => !partitions.includes(column));
  // Spark needs a column that is stored in the files.
  const partitionBy = others.length === 0 ? [] : partitions.map(({ name }) => name);
  const draft = await draftWhole(bench, relation, { columns: [...others, ...partitions], partitionBy }, write.sql);
  return { draft, rows: await count(bench, draft.stage) };
}

/** A table can be renamed only within its database, so the stage is made there. */
async function draftWhole(
  bench: Bench,
  relation: Relation,
  layout: TableLayout,
  sql: string,
): Promise<TableDraft & { kind: 'whole' }> {
  const { columns, partitionBy } = layout;
  const clauses = bench.work.storage + (partitionBy.length > 0 ? ` partitioned by (${nameList(partitionBy)})` : '');
  const stage = await bench.scratch.table(storable(layout, sql), clauses, relation);
  await bench.catalog.note(stage, 'table');
  return { kind: 'whole', relation, columns, partitionBy, stage };
}

/** Only adding a column leaves a table's files as they are. */
export async function draftAlter(
  bench: Bench,
  draft: TableDraft,
  { add, retype, drop }: Write & { kind: 'alter' },
): Promise<TableDraft> {
  const dropped = drop.map((name) => ({ name }));
  const kept = draft.columns
    .filter(({ name }) => !findColumn(dropped, name))
    .map(({ name, type }) => ({ name, type: findColumn(retype, name)?.type ?? type }));
  const partitions = kept.filter(({ name }) => draft.partitionBy.includes(name));
  const columns = [...kept.filter((column) => !partitions.includes(column)), ...add, ...partitions];
  if (draft.kind === 'partial' && !draft.stage && retype.length + drop.length === 0) return { ...draft, columns };
  const values = kept.map(({ name }) => `${findColumn(retype, name)?.using ?? quoteName(name)} as ${quoteName(name)}`);
  const sql = `select ${asColumns(
    columns,
    kept.map(({ name }) => name),
    'stored',
  )} from (select ${values.join(', ')} from ${readDraft(draft)} as old) as stored`;
  return draftWhole(bench, draft.relation, { columns, partitionBy: partitions.map(({ name }) => name) }, sql);
}

/** Files are read by the names of their columns, so the table is written anew. */
export function draftRenamed(bench: Bench, draft: TableDraft, renames: readonly ColumnRename[]): Promise<TableDraft> {
  const renamed = (name: string): string => findColumn(renames, name)?.to ?? name;
  const columns = draft.columns.map(({ name, type }) => ({ name: renamed(name), type }));
  const values = draft.columns.map(({ name }) => `${quoteName(name)} as ${quoteName(renamed(name))}`);
  const sql = `select ${values.join(', ')} from ${readDraft(draft)} as old`;
  return draftWhole(bench, draft.relation, { columns, partitionBy: draft.partitionBy.map(renamed) }, sql);
}

export async function draftRows(bench: Bench, draft: TableDraft, write: RowWrite): Promise<Drafted> {
  const { relation, columns, partitionBy } = draft;
  if (draft.kind === 'whole' || partitionBy.length === 0) {
    const { kept, added } = rowChange(readDraft(draft), columns, write);
    return { draft: await draftWhole(bench, relation, draft, `${kept} union all ${added}`) };
  }
  const isDayPartition =
    write.kind === 'replaceDay' && nameList(partitionBy).toLowerCase() === quoteName(write.column).toLowerCase();
  const isDate = columns.at(-1)?.type === 'date';
  if (!isDayPartition || !isDate || draft.touched.length > 0) return draftPartitions(bench, draft, write);
  const stage = await bench.scratch.table(rowChange(readDraft(draft), columns, write).added);
  const rows = await count(bench, stage);
  const touched = [[write.day]];
  return { draft: { ...draft, stage, stagedRows: rows, touched, emptied: rows === 0 ? touched : [] }, rows };
}

/** Stages the partitions that lose or gain a row. */
async function draftPartitions(
  bench: Bench,
  draft: TableDraft & { kind: 'partial' },
  write: RowWrite,
): Promise<Drafted> {
  const { scratch, work } = bench;
  // The rows are read twice, and have to fall into the same partitions both times.
  const sql = work.isPlainRead(write.rows.sql)
    ? write.rows.sql
    : `select * from ${fullName(await scratch.table(write.rows.sql))}`;
  const { kept, removed, added } = rowChange(readDraft(draft), draft.columns, {
    ...write,
    rows: { ...write.rows, sql },
  });
  const names = nameList(draft.partitionBy);
  const changed = await tally(
    bench,
    draft,
    'sum(_wh_added)',
    `(select ${names}, 0 as _wh_added from (${removed}) as removed union all select ${names}, 1 from (${added}) as added)`,
  );
  if (changed.partitions.length === 0) return { draft, rows: 0 };

  const touched = [...draft.touched, ...without(changed.partitions, draft.touched)];
  const stage = await scratch.table(
    storable(draft, `select * from (${kept}) as kept where ${within(draft, touched)} union all ${added}`),
  );
  const staged = await tally(bench, draft, 'count(*)', fullName(stage));
  const emptied = without(touched, staged.partitions);
  return { draft: { ...draft, stage, stagedRows: staged.total, touched, emptied }, rows: changed.total };
}

/** The partitions that the rows fall into, and the sum of an aggregate over them. */
async function tally(
  { statements }: Bench,
  { partitionBy }: TableLayout,
  aggregate: string,
  from: string,
): Promise<{ partitions: Partition[]; total: number }> {
  const texts = partitionBy.map((name) => `cast(${quoteName(name)} as string)`).join(', ');
  const rows = await statements.rows(
    `select ${aggregate}, ${texts} from ${from} as tallied group by ${nameList(partitionBy)}`,
  );
  return {
    partitions: rows.map(([, ...values]) => values),
    total: rows.reduce((sum, [each]) => sum + Number(each), 0),
  };
}

function without(partitions: readonly Partition[], others: readonly Partition[]): Partition[] {
  const excluded = new Set(others.map((other) => JSON.stringify(other)));
  return partitions.filter((partition) => !excluded.has(JSON.stringify(partition)));
}

function within({ columns, partitionBy }: TableLayout, partitions: readonly Partition[]): string {
  const equal = (name: string, value: string | null): string =>
    `${quoteName(name)} <=> cast(${textOrNull(value)} as ${findColumn(columns, name)?.type})`;
  const conditions = partitions.map((values) =>
    partitionBy.map((name, index) => equal(name, values[index] ?? null)).join(' and '),
  );
  return `(${conditions.join(' or ') || 'false'})`;
}

/** The select in the table's order and types. Spark would store an empty partition value as NULL, so that fails. */
function storable({ columns, partitionBy }: TableLayout, sql: string): string {
  const value = ({ name, type }: Column): string => {
    const cast = `cast(${quoteName(name)} as ${type})`;
    if (type !== 'string' || !partitionBy.includes(name)) return cast;
    const message = `The partition column ${name} is empty text in some row, which Spark can't tell from NULL. Use nullif(${name}, '').`;
    return `case when ${cast} = '' then raise_error(${quoteText(message)}) else ${cast} end`;
  };
  return `select ${columns.map((column) => `${value(column)} as ${quoteName(column.name)}`).join(', ')} from (\n${sql}\n) as selected`;
}

async function count({ statements }: Bench, table: Relation): Promise<number> {
  const [row] = await statements.rows(`select count(*) from ${fullName(table)}`);
  return Number(row?.[0]);
}
