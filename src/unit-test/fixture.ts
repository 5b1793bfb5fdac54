import { parse } from 'csv-parse/sync';
import type { UnitTestNode } from '../compile/node.ts';
import { messageOf, WhError } from '../diagnostics/diagnostic.ts';
import type { Location } from '../diagnostics/location.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import type { Dialect, Session } from '../engine/engine.ts';
import { findColumn, type Column } from '../engine/relation.ts';
import { SqlError } from '../engine/sql-error.ts';
import type { Project } from '../project/project.ts';
import type { Fixture } from '../project/properties.ts';

type Row = Readonly<Record<string, unknown>>;

/** A fixture's rows, or its select, or undefined if it has neither. */
export type FixtureContent = readonly Row[] | string | undefined;

export function readFixture(
  fixture: Fixture,
  node: UnitTestNode,
  project: Project,
  at: () => Location,
): FixtureContent {
  const content = fixture.fixture === undefined ? fixture.rows : fixtureFile(fixture, node, project);
  if (fixture.format === 'sql' || typeof content !== 'string') return content;
  try {
    return parse<Row>(content, {
      columns: (header: string[]) => header.map((name) => name.trim()),
      skip_empty_lines: true,
      relax_quotes: true,
      relax_column_count_less: true,
      cast: (value, { header }) => (header || value !== '' ? value : null),
    });
  } catch (error) {
    const hint = 'Start with a line of column names, and separate fields with commas.';
    throw new WhError({
      code: 'bad-fixture',
      message: `These rows aren't CSV. ${messageOf(error)}.`,
      hint,
      location: at(),
    });
  }
}

/** The compiler has checked that there is one. */
function fixtureFile({ fixture, format }: Fixture, node: UnitTestNode, project: Project): string | undefined {
  const files = project.packages.find(({ name }) => name === node.packageName)?.files.fixtures;
  return files?.find(({ name, path }) => name === fixture && path.endsWith(`.${format}`))?.text;
}

/** Those of `columns` that some row gives a value for. Any other name in a row is an error. */
export function namedColumns(
  rows: readonly Row[],
  columns: readonly Column[],
  owner: string,
  at: () => Location,
): Column[] {
  const names = columns.map(({ name }) => name);
  const named = new Set<Column>();
  for (const name of new Set(rows.flatMap((row) => Object.keys(row)))) {
    const column = findColumn(columns, name);
    if (!column) {
      throw new WhError({
        code: 'unknown-column',
        message: `${owner} has no column "${name}".`,
        hint: didYouMean(name, names) ?? `Its columns are ${names.join(', ')}.`,
        location: at(),
      });
    }
    named.add(column);
  }
  return columns.filter((column) => named.has(column));
}

/** A select of `rows` with exactly these columns. What a row leaves out is NULL. A later name wins over an earlier. */
export function selectRows(rows: readonly Row[], columns: readonly Column[], dialect: Dialect): string {
  const tuples = (rows.length > 0 ? rows : [{}]).map((row) => {
    const cells = Object.entries(row)
      .map(([name, value]) => ({ name, value }))
      .reverse();
    const values = columns.map(
      ({ name, type }) => `cast(${literal(findColumn(cells, name)?.value, dialect)} as ${type})`,
    );
    return `(${values.join(', ')})`;
  });
  const names = columns.map(({ name }) => dialect.quoteName(name)).join(', ');
  return `select * from (values ${tuples.join(',\n')}) as fixture(${names})${rows.length > 0 ? '' : ' where false'}`;
}

/** Runs a fixture's select by itself, so that a value of the wrong type isn't blamed on the model. */
export async function tryFixture(session: Session, select: string, at: () => Location): Promise<void> {
  try {
    await session.query(select);
  } catch (error) {
    if (!(error instanceof SqlError)) throw error;
    throw new WhError({ code: 'bad-fixture', message: `These rows can't be read. ${error.message}`, location: at() });
  }
}

function literal(value: unknown, dialect: Dialect): string {
  if (value === undefined || value === null) return 'null';
  if (typeof value === 'boolean' || typeof value === 'number' || typeof value === 'bigint') return String(value);
  return dialect.quoteText(typeof value === 'string' ? value : JSON.stringify(value));
}
