import { isDeepStrictEqual } from 'node:util';
import type { SeedNode, SourceNode } from '../compile/node.ts';
import { type Ingested, readSeed, readSource, type Reading } from '../ingest/index.ts';
import { SOURCE_DAY_COLUMN } from '../project/storage.ts';
import type { Build, Built } from './build.ts';
import { namesOf, storedColumns } from './columns.ts';
import { dayBatch, replaceDay, withDay } from './daily.ts';

export async function buildSeed(build: Build<SeedNode>): Promise<Built> {
  // dbt refills a seed's table, which keeps its columns and indexes until a full refresh.
  const refills = build.existing === 'table' && !build.project.behaviour.exact_seed_types;
  return readSeed(await readingOf(build, refills), (rows) => (refills ? refill : storeWhole)(build, rows));
}

export async function buildSource(build: Build<SourceNode>): Promise<Built> {
  const reading = await readingOf(build, build.daily && build.existing === 'table');
  return readSource(reading, async (rows) => {
    if (!build.daily) return storeWhole(build, rows);
    const count = await storeDay(build, rows, reading.stored);
    return { rows: count, batch: dayBatch(build, SOURCE_DAY_COLUMN), comments: rows.comments };
  });
}

async function readingOf<N extends SeedNode | SourceNode>(build: Build<N>, keepsTable: boolean): Promise<Reading<N>> {
  const { node, project, compiler, session, daily, signal, renderOptions } = build;
  const stored = keepsTable ? await storedColumns(session, node.relation) : undefined;
  const { day, isFirstDay } = renderOptions;
  return {
    node,
    project,
    compiler,
    session,
    day,
    isFirstDay,
    daily,
    stored,
    signal,
    warn: (found) => build.warn(found),
  };
}

async function storeWhole({ node, session }: Build, { sql, comments }: Ingested): Promise<Built> {
  return { rows: await session.write(node.relation, { kind: 'table', sql }), comments };
}

async function refill({ node, session }: Build, { sql, columns }: Ingested): Promise<Built> {
  const rows = { sql, columns: namesOf(columns) };
  return { rows: await session.write(node.relation, { kind: 'replaceWhere', rows, condition: 'true' }) };
}

async function storeDay(build: Build, ingested: Ingested, stored: Reading['stored']): Promise<number | undefined> {
  const { node, session, renderOptions } = build;
  const { sql, columns } = withDay(build, ingested, SOURCE_DAY_COLUMN);
  if (!stored) return session.write(node.relation, { kind: 'table', sql, partitionBy: [SOURCE_DAY_COLUMN] });
  if (isDeepStrictEqual(columns, stored)) {
    const rows = { sql, columns: namesOf(columns) };
    return session.write(node.relation, {
      kind: 'replaceDay',
      rows,
      column: SOURCE_DAY_COLUMN,
      day: renderOptions.day,
    });
  }
  const { decided: retype } = ingested;
  if (retype.length > 0) await session.write(node.relation, { kind: 'alter', add: [], retype, drop: [] });
  return replaceDay(build, { sql, columns }, SOURCE_DAY_COLUMN);
}
