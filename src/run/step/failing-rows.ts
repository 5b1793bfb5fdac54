import { join, relative } from 'node:path';
import type { TestNode } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import type { Session } from '../../engine/engine.ts';
import { type Cell, cellToText, type QueryResult, type ResultColumn, resultToCsv } from '../../engine/result.ts';
import { subquery } from '../../materialize/sql.ts';
import { writeArtifact } from '../../workspace/target-files.ts';
import { columnsToHide, type StepContext } from '../context.ts';
import type { Outcome } from '../outcome.ts';
import type { RunRequest } from '../request.ts';

const ROWS_KEPT = 10_000;
const ROWS_SHOWN = 5;

export function storageOf({ config }: TestNode, request: RunRequest): 'table' | 'view' | undefined {
  const { store_failures: stores = request.storeFailures, store_failures_as: kind = stores ? 'table' : 'ephemeral' } =
    config;
  return kind === 'ephemeral' ? undefined : kind;
}

export function fetchFailingRows(session: Session, select: string): Promise<QueryResult> {
  return session.query(`select * from ${subquery(select)} as failing limit ${ROWS_KEPT}`);
}

export function hideColumns({ columns, rows }: QueryResult, hidden: ReadonlySet<string>): QueryResult {
  const hides = columns.map(({ name }) => hidden.has(name));
  return {
    columns,
    rows: rows.map((row) => row.map((cell, index) => (hides[index] && cell !== null ? '(hidden)' : cell))),
  };
}

/** A batch that fails is rolled back, so its failing rows go to a file, where they can be looked at afterwards. */
export async function saveFailingRows(
  context: StepContext,
  test: TestNode,
  rows: QueryResult,
): Promise<Pick<Outcome, 'sample' | 'rowsFile'>> {
  const { project } = context.workspace;
  const safe = hideColumns(
    rows,
    await columnsToHide(
      context,
      test,
      rows.columns.map(({ name }) => name),
    ),
  );
  const sample = { columns: safe.columns, rows: safe.rows.slice(0, ROWS_SHOWN) };
  const stem = test.relation.name.replace(/[^\p{L}\p{N}_-]/gu, '_');
  const name = join('failures', `${stem}${context.dated ? `.${context.day}` : ''}.csv`);
  try {
    writeArtifact(project, name, `${resultToCsv(safe)}\n`);
  } catch (error) {
    // A folder that can't be written must not turn a warning into a failure.
    if (error instanceof WhError) return { sample };
    throw error;
  }
  return { sample, rowsFile: relative(project.root, join(project.targetPath, name)) };
}

/** Stores rows whose own table was rolled back with the batch. Lists and structs become JSON text. */
export async function storeAgain(session: Session, test: TestNode, { columns, rows }: QueryResult): Promise<void> {
  const { dialect } = session;
  const text = (cell: Cell): string => (cell === null ? 'null' : dialect.quoteText(cellToText(cell)));
  const typeOf = ({ family, type }: ResultColumn): string =>
    family === 'nested' || family === 'other' ? 'string' : type;
  const items = columns.map(
    (column, index) => `cast(c${index} as ${typeOf(column)}) as ${dialect.quoteName(column.name)}`,
  );
  const values = (rows.length > 0 ? rows : [columns.map(() => null)]).map((row) => `(${row.map(text).join(', ')})`);
  const names = columns.map((_, index) => `c${index}`);
  const sql = `select ${items.join(', ')} from (values ${values.join(', ')}) as failing(${names.join(', ')}) limit ${rows.length}`;
  await session.begin();
  await session.write(test.relation, { kind: 'table', sql });
  await session.commit([]);
}
