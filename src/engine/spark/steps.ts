import { type Column, findColumn, type Relation } from '../relation.ts';
import type { Catalog, Comments } from './catalog.ts';
import { fullName, nameList, quoteName, quoteText } from './dialect.ts';
import type { Server } from './server.ts';

/** The values of a table's partition columns, as text. */
export type Partition = readonly (string | null)[];

/**
 * What publishes one relation. It can be done again from the start wherever it was cut off. Steps are stored in the
 * ledger, so their shape is part of the state's format.
 */
export type PublishStep = { readonly relation: Relation } & (
  | { readonly kind: 'drop' }
  | { readonly kind: 'view'; readonly definition: string }
  /** `stage` takes the relation's name, and a table that had it gets the name `retired`. Both are in its database. */
  | { readonly kind: 'swap'; readonly stage: string; readonly retired: string }
  /** The table gets any of `columns` that it lacks and the partitions of the `rows` in `stage`, and loses those `emptied`. */
  | {
      readonly kind: 'overwrite';
      readonly columns: readonly Column[];
      readonly stage: Relation | undefined;
      readonly rows: number;
      readonly emptied: readonly Partition[];
    }
);

/** Copying these takes a moment, so it is finished even if the run is stopped. */
const FEW_ROWS = 100_000;

interface Place {
  readonly server: Server;
  readonly catalog: Catalog;
}

/** `signal` cancels only the copying of many rows. The rest is quick, and better finished. */
export async function performStep(place: Place, step: PublishStep, signal: AbortSignal | undefined): Promise<void> {
  const { server, catalog } = place;
  const { relation } = step;
  switch (step.kind) {
    case 'drop':
      return drop(place, relation);
    case 'view':
      if ((await catalog.kindOf(relation)) === 'table') await drop(place, relation);
      await server.change(`create or replace view ${fullName(relation)} ${step.definition}`);
      return catalog.note(relation, 'view');
    case 'swap':
      return swap(place, step);
    case 'overwrite':
      return overwrite(place, step, signal);
  }
}

async function drop({ server, catalog }: Place, relation: Relation): Promise<void> {
  const kind = await catalog.kindOf(relation);
  if (kind) await server.change(`drop ${kind} if exists ${fullName(relation)}`);
  await catalog.note(relation, undefined);
}

async function swap(place: Place, { relation, stage, retired }: PublishStep & { kind: 'swap' }): Promise<void> {
  const { server, catalog } = place;
  const rename = async (from: string, to: string): Promise<void> => {
    await server.change(
      `alter table ${fullName({ ...relation, name: from })} rename to ${fullName({ ...relation, name: to })}`,
    );
    await catalog.note({ ...relation, name: from }, undefined);
    await catalog.note({ ...relation, name: to }, 'table');
  };
  if (!(await catalog.kindOf({ ...relation, name: stage }))) return;
  if ((await catalog.kindOf(relation)) === 'table') await rename(relation.name, retired);
  else await drop(place, relation);
  await rename(stage, relation.name);
}

async function overwrite(
  { server, catalog }: Place,
  step: PublishStep & { kind: 'overwrite' },
  signal: AbortSignal | undefined,
): Promise<void> {
  const { relation, columns, stage, emptied } = step;
  const table = fullName(relation);
  const stored = await catalog.describe(relation);
  const added = columns.filter(({ name }) => !findColumn(stored.columns, name));
  if (added.length > 0) {
    await server.change(
      `alter table ${table} add columns (${added.map(({ name, type }) => `${quoteName(name)} ${type}`).join(', ')})`,
    );
    await catalog.note(relation, 'table');
  }
  // Naming the partition here would make Spark empty it before the copy starts, and not replace it when that ends.
  if (stage) {
    const copy = `insert overwrite table ${table} select ${nameList(columns)} from ${fullName(stage)}`;
    await (step.rows > FEW_ROWS ? server.run(copy, signal) : server.change(copy));
  }
  if (emptied.length === 0) return;
  const specification = (partition: Partition): string =>
    stored.partitionBy.map((name, index) => `${quoteName(name)} = ${textOrNull(partition[index] ?? null)}`).join(', ');
  await server.change(
    `alter table ${table} drop if exists ${emptied.map((each) => `partition (${specification(each)})`).join(', ')}`,
  );
}

export function textOrNull(text: string | null): string {
  return text === null ? 'null' : quoteText(text);
}

/** Each column takes a statement, so those that have their comment are passed over. A partition column can't be given one. */
export async function commentTable({ server, catalog }: Place, table: Relation, wanted: Comments): Promise<void> {
  if (wanted.relation === undefined && wanted.columns.size === 0) return;
  const { columns, partitionBy, comments } = await catalog.describe(table);
  const statements = [...wanted.columns].flatMap(([written, text]) => {
    const name = findColumn(columns, written)?.name;
    if (name === undefined || partitionBy.includes(name) || (comments.columns.get(name) ?? '') === text) return [];
    return `alter table ${fullName(table)} alter column ${quoteName(name)} comment ${quoteText(text)}`;
  });
  if (wanted.relation !== undefined && wanted.relation !== (comments.relation ?? '')) {
    statements.push(`comment on table ${fullName(table)} is ${quoteText(wanted.relation)}`);
  }
  for (const statement of statements) await server.change(statement);
  if (statements.length > 0) await catalog.note(table, 'table');
}
