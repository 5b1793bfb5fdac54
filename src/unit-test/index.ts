/**
 * A unit test puts given rows in place of a model's parents (`fixture.ts`), runs the model's select on them, and
 * compares the result with the expected rows (`diff.ts`).
 */
import type { RenderedSql, RenderOptions } from '../compile/compiler.ts';
import { labelOf, type ModelNode, type RelationNode, type UnitTestNode } from '../compile/node.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import type { Location } from '../diagnostics/location.ts';
import type { Session } from '../engine/engine.ts';
import { findColumn } from '../engine/relation.ts';
import { namesOf, describeSelect, type Typed } from '../materialize/columns.ts';
import { nameList, subquery } from '../materialize/sql.ts';
import { locatePlace } from '../project/place.ts';
import { traced } from '../compile/trace.ts';
import { dayColumnOf } from '../project/storage.ts';
import { ColumnFinder } from './columns.ts';
import { HISTORY_COLUMNS, historyAfter, overriddenOptions, withDayColumn } from './days.ts';
import { diffRows } from './diff.ts';
import { namedColumns, readFixture, selectRows, tryFixture, type FixtureContent } from './fixture.ts';
import type { Workspace } from '../workspace/workspace.ts';

export interface UnitTestResult {
  readonly passed: boolean;
  /** The lines of a table of the rows that differ. */
  readonly diff: readonly string[];
}

interface Trial {
  readonly test: UnitTestNode;
  readonly model: ModelNode;
  readonly workspace: Workspace;
  readonly session: Session;
  readonly options: RenderOptions;
}

/** What to put after `from` in place of each node. */
type Inputs = ReadonlyMap<string, string>;

/** Runs a model's select on the given rows. Call it outside a transaction: it leaves nothing behind. */
export async function runUnitTest(
  test: UnitTestNode,
  workspace: Workspace,
  session: Session,
  base: RenderOptions,
): Promise<UnitTestResult> {
  const model = workspace.graph.node(test.subject) as ModelNode;
  const trial = { test, model, workspace, session, options: overriddenOptions(test, model, workspace.project, base) };
  await session.begin();
  try {
    const inputs = await givenInputs(trial, new ColumnFinder(workspace, session, base));
    const rendered = await renderOn(trial, inputs);
    const diff = await traced([rendered], () => compare(trial, rendered.sql, inputs));
    return { passed: diff.length === 0, diff };
  } finally {
    await session.rollback();
  }
}

async function givenInputs({ test, model, workspace, session, options }: Trial, finder: ColumnFinder): Promise<Inputs> {
  const inputs = new Map<string, string>();
  for (const [index, given] of test.definition.given.entries()) {
    const at = (): Location => locatePlace(test.definition.place, 'given', index);
    const node = given.input.trim() === 'this' ? model : workspace.compiler.resolve(given.input, test);
    const content = readFixture(given, test, workspace.project, at);
    let select: string;
    if (typeof content === 'string') {
      select = (await workspace.compiler.renderInline(content, options, test)).sql;
    } else if (content === undefined && node.kind === 'seed') {
      select = `select * from ${await finder.stageSeed(node)} as seed`;
    } else {
      const columns = await finder.of(node);
      namedColumns(content ?? [], columns, labelOf(node), at);
      const dayColumn = node === model ? undefined : dayColumnOf(node.storage);
      const rows = (content ?? []).map((row) => (dayColumn === undefined ? row : { [dayColumn]: options.day, ...row }));
      select = selectRows(rows, columns, session.dialect);
    }
    await tryFixture(session, select, at);
    inputs.set(node.id, subquery(select));
  }
  return inputs;
}

/** A unit test that read real rows would pass or fail with the data. */
async function renderOn({ test, model, workspace, options }: Trial, inputs: Inputs): Promise<RenderedSql> {
  const missing = new Set<RelationNode>();
  const rendered = await workspace.compiler.render(model, {
    ...options,
    substitute(node) {
      if (!inputs.has(node.id) && node.id !== model.id) missing.add(node);
      return inputs.get(node.id);
    },
  });
  if (missing.size === 0) return rendered;
  throw new WhError({
    code: 'missing-input',
    message: `${labelOf(model)} reads ${[...missing].map(labelOf).join(', ')}, which ${test.name} doesn't give.`,
    hint: 'Add an input for each under given, with rows: [] if its rows make no difference.',
    location: locatePlace(test.definition.place, 'given'),
  });
}

async function compare(trial: Trial, sql: string, inputs: Inputs): Promise<string[]> {
  const { test, model, workspace, session, options } = trial;
  const at = (): Location => locatePlace(test.definition.place, 'expect');
  const content = readFixture(test.definition.expect, test, workspace.project, at);
  const expected = typeof content === 'string' ? await describeSelect(session, content) : (content ?? []);

  const select = withDayColumn(model, await describeSelect(session, sql), session, options.day);
  const named = 'sql' in expected ? namesOf(expected.columns) : expected.flatMap((row) => Object.keys(row));
  const wantsHistory =
    model.storage.kind === 'snapshot' && named.some((name) => HISTORY_COLUMNS.includes(name.toLowerCase()));
  const snapshotDay = { model, select, before: inputs.get(model.id) };
  const actual = wantsHistory ? await historyAfter(snapshotDay, workspace, session, options) : select;
  const wanted = expectedSelect(trial, expected, actual, at);
  await tryFixture(session, wanted.sql, at);

  // One query, so that both sides come back in the same types.
  const names = namesOf(wanted.columns);
  const side = (isActual: boolean, rows: Typed): string =>
    `select ${isActual} as _wh_is_actual, ${nameList(session.dialect, names)} from ${subquery(rows.sql)} as side`;
  const { rows } = await session.query(`${side(true, actual)}\nunion all\n${side(false, wanted)}`);
  const rowsOf = (isActual: boolean): typeof rows =>
    rows.filter(([flag]) => flag === isActual).map((row) => row.slice(1));
  return diffRows(names, rowsOf(false), rowsOf(true));
}

/** Its columns are those that are compared. */
function expectedSelect(
  { model, session }: Trial,
  expected: Typed | Exclude<FixtureContent, string | undefined>,
  actual: Typed,
  at: () => Location,
): Typed {
  if ('sql' in expected) {
    const shared = actual.columns.filter(({ name }) => findColumn(expected.columns, name));
    return { sql: expected.sql, columns: shared.length > 0 ? shared : actual.columns };
  }
  const named = namedColumns(expected, actual.columns, labelOf(model), at);
  const columns = named.length > 0 ? named : actual.columns;
  return { sql: selectRows(expected, columns, session.dialect), columns };
}
