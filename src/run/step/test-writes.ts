// Tests run in the transaction of the build that they gate, so one that fails undoes what they wrote as well: stored failures,
// and whatever a package's templates log. That is written again here.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { RelationNode } from '../../compile/node.ts';
import { type Diagnostic, WhError } from '../../diagnostics/diagnostic.ts';
import type { Session } from '../../engine/engine.ts';
import { withWorkFolder } from '../../ingest/work-folder.ts';
import { readBack, writeOut } from '../../materialize/parquet.ts';
import { parseQuery, tokenize } from '../../sql/index.ts';
import type { StepContext } from '../context.ts';
import type { TestRun } from './data-test.ts';
import { storageOf, storeAgain } from './failing-rows.ts';

/** Undoes the build of `node`, but not what its tests wrote. It gives warnings of what couldn't be kept. */
export async function rollBackBuild(
  context: StepContext,
  node: RelationNode,
  results: readonly TestRun[],
): Promise<Diagnostic[]> {
  const { session } = context;
  const writes = results
    .flatMap(({ statements = [] }) => (session.transactional ? statements : []))
    .filter((sql) => !parseQuery(sql, session.dialect.syntax).query);
  const warnings: Diagnostic[] = [];
  try {
    if (writes.length > 0) await writeAgain(context, node, writes);
  } catch (error) {
    if (!(error instanceof WhError)) throw error;
    const message = `What the tests' templates wrote was undone with the build: ${error.message}`;
    warnings.push({ code: 'test-writes-lost', severity: 'warning', message, location: { file: node.file.path } });
  }
  await session.rollback();
  await storeFailures(context, results);
  return warnings;
}

/** For `store_failures`, once the build's transaction has ended. */
export async function storeFailures({ session, request }: StepContext, results: readonly TestRun[]): Promise<void> {
  for (const { outcome, failingRows } of results) {
    const test = outcome.node;
    if (failingRows && test.kind === 'test' && storageOf(test, request)) await storeAgain(session, test, failingRows);
  }
}

/** Statements that read the rejected rows get a copy of them, which outlasts the transaction. */
function writeAgain(
  { session, workspace, request }: StepContext,
  node: RelationNode,
  writes: readonly string[],
): Promise<void> {
  const name = session.read(node.relation);
  return withWorkFolder({ node, project: workspace.project, signal: request.signal }, async ({ folder }) => {
    const copy = writes.some((sql) => sql.includes(name)) ? await copyOut(session, name, folder) : undefined;
    await session.rollback();
    await session.begin();
    const standIn = copy === undefined ? name : await session.name(copy, node.relation);
    for (const sql of writes) await session.execute(withStandIn(sql, name, standIn));
    await session.commit([]);
  });
}

async function copyOut(session: Session, name: string, folder: string): Promise<string> {
  const [select, path] = [`select * from ${name}`, join(folder, 'rejected.parquet')];
  const columns = await session.describe(select);
  mkdirSync(folder, { recursive: true });
  await session.query(writeOut(session.dialect, select, columns, path));
  return readBack(session.dialect, path, columns);
}

/** A name inside a text, as in a log's row, stays as it is. */
function withStandIn(sql: string, name: string, standIn: string): string {
  return sql.replaceAll(name, (_, at: number) =>
    tokenize(sql.slice(0, at), 'duckdb').at(-1)?.unterminated ? name : standIn,
  );
}
