import type { SeedNode, SourceNode } from '../compile/node.ts';
import { type Ingested, readSeed, readSource, type Reading } from '../ingest/index.ts';
import type { Build, Built } from './build.ts';
import { namesOf, storedColumns } from './columns.ts';
import { dayBatch, replaceDay, withDay } from './daily.ts';

/** The column that says which day a row of a dated source was loaded for. */
export const SOURCE_DAY_COLUMN = 'dt';

export async function buildSeed(build: Build<SeedNode>): Promise<Built> {
  // dbt refills a seed's table, which keeps its columns and indexes until a full refresh.
  const refills = build.existing === 'table' && !build.project.behaviour.exact_seed_types;
  return readSeed(await readingOf(build, refills), (rows) => (refills ? refill : storeWhole)(build, rows));
}

export async function buildSource(build: Build<SourceNode>): Promise<Built> {
  return readSource(await readingOf(build, build.daily && build.existing === 'table'), (rows) =>
    (build.daily ? storeDay : storeWhole)(build, rows),
  );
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

async function storeDay(build: Build, ingested: Ingested): Promise<Built> {
  const { decided: retype } = ingested;
  if (retype.length > 0) await build.session.write(build.node.relation, { kind: 'alter', add: [], retype, drop: [] });
  const dated = withDay(build, ingested, SOURCE_DAY_COLUMN);
  const rows =
    build.existing === 'table'
      ? await replaceDay(build, dated, SOURCE_DAY_COLUMN)
      : await build.session.write(build.node.relation, {
          kind: 'table',
          sql: dated.sql,
          partitionBy: [SOURCE_DAY_COLUMN],
        });
  return { rows, batch: dayBatch(build, SOURCE_DAY_COLUMN), comments: ingested.comments };
}
