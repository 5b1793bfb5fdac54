import type { RenderOptions } from '../../compile/compiler.ts';
import type { TestNode } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import { locate } from '../../diagnostics/location.ts';
import { type Cell, cellToText, type QueryResult } from '../../engine/result.ts';
import { subquery } from '../../materialize/sql.ts';
import { renderOptionsOf, type StepContext } from '../context.ts';
import { fetchFailingRows, saveFailingRows, storageOf } from './failing-rows.ts';
import { type Outcome, startOutcome } from '../outcome.ts';
import { traced } from '../../compile/trace.ts';

export interface TestResult {
  readonly outcome: Outcome;
  /** With personal values, unlike the outcome's sample. */
  readonly failingRows?: QueryResult | undefined;
}

/** Runs in the session's open transaction, if it has one. A fault of the test is an outcome, and is not thrown. */
export async function runDataTest(
  context: StepContext,
  test: TestNode,
  options: Partial<RenderOptions> = {},
): Promise<TestResult> {
  const end = startOutcome(test, context);
  let sql: string | undefined;
  try {
    const rendered = await context.workspace.compiler.render(test, { ...renderOptionsOf(context), ...options });
    sql = rendered.sql;
    const { limit } = test.config;
    const select = limit === undefined ? sql : `select * from ${subquery(sql)} as limited limit ${limit}`;
    return await traced([rendered], async () => {
      const { status, failures } = await judge(context, test, await store(context, test, select, options));
      if (status === 'pass') return { outcome: end({ status, failures: 0, sql }) };
      const failingRows = await fetchFailingRows(context.session, select);
      return {
        outcome: end({ status, failures, sql, ...(await saveFailingRows(context, test, failingRows)) }),
        failingRows,
      };
    });
  } catch (error) {
    if (!(error instanceof WhError)) throw error;
    const location = locate(test.file, test.offset);
    const diagnostics = error.diagnostics.map((found) => (found.location?.line ? found : { ...found, location }));
    return { outcome: end({ status: 'error', diagnostics, sql }) };
  }
}

/** Keeps the failing rows in the warehouse if that is asked for, and gives the select to judge. */
async function store(
  context: StepContext,
  test: TestNode,
  select: string,
  { subject, substitute }: Partial<RenderOptions>,
): Promise<string> {
  const { session } = context;
  const asked = storageOf(test, context.request);
  if (asked === undefined) return select;
  // A view can't outlive the batch that it would read.
  await session.write(test.relation, { kind: subject !== undefined || substitute ? 'table' : asked, sql: select });
  return `select * from ${session.read(test.relation)} as stored`;
}

async function judge(
  { session, request }: StepContext,
  test: TestNode,
  select: string,
): Promise<{ status: 'pass' | 'warn' | 'fail'; failures: number }> {
  const { fail_calc: calc = 'count(*)', warn_if = '!= 0', error_if = '!= 0', severity = 'error' } = test.config;
  const { rows } = await session.query(
    `select ${calc} as failures, ${calc} ${warn_if} as should_warn, ${calc} ${error_if} as should_error from ${subquery(select)} as failing`,
  );
  const [failures = null, warns, fails]: readonly Cell[] = rows[0] ?? [];
  const count = Number(cellToText(failures));
  if (rows.length !== 1 || Number.isNaN(count)) {
    const found = rows.length === 1 ? cellToText(failures) : `${rows.length} rows`;
    throw new WhError({
      code: 'bad-fail-calc',
      message: `fail_calc must give one number, and "${calc}" gave ${found}.`,
      hint: 'Use an aggregate, inside coalesce(..., 0) if it can be NULL.',
    });
  }
  if (fails === true && severity === 'error') return { status: 'fail', failures: count };
  if (warns !== true) return { status: 'pass', failures: 0 };
  return { status: request.warnError ? 'fail' : 'warn', failures: count };
}
