import { labelOf } from '../compile/node.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import { locate, type Location } from '../diagnostics/location.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import type { Session } from '../engine/engine.ts';
import { type Column, findColumn, type Relation } from '../engine/relation.ts';
import type { Rows } from '../engine/write.ts';
import { locateSetting } from '../project/resolve-config.ts';
import { bareName } from '../sql/quote.ts';
import type { Build } from './build.ts';
import { subquery } from './sql.ts';
import type { Typed } from './typed.ts';

export type { Typed };

export async function describeSelect(session: Session, sql: string): Promise<Typed> {
  return { sql, columns: await session.describe(sql) };
}

export function storedColumns(session: Session, relation: Relation): Promise<Column[]> {
  return session.describe(`select * from ${session.read(relation)} as stored`);
}

export function namesOf(columns: readonly Column[]): string[] {
  return columns.map(({ name }) => name);
}

export function locateInNode({ node }: Pick<Build, 'node'>, setting?: string): Location {
  return (setting === undefined ? undefined : locateSetting(node.config, setting)) ?? locate(node.file, node.offset);
}

/** The columns that a setting names, spelled as the select spells them. */
export function requireColumns(
  build: Build,
  setting: string,
  names: readonly string[],
  columns: readonly Column[],
): string[] {
  return names.map((name) => {
    const column = findColumn(columns, bareName(name));
    if (column) return column.name;
    throw new WhError({
      code: 'missing-column',
      message: `${setting} names "${name}", but ${labelOf(build.node)} selects no such column.`,
      hint: didYouMean(name, namesOf(columns)) ?? `It selects ${namesOf(columns).join(', ')}.`,
      location: locateInNode(build, setting),
    });
  });
}

/** The select with exactly `wanted` for columns: cast where a type differs, and NULL where it lacks one. */
export function conform({ dialect }: Session, incoming: Typed, wanted: readonly Column[]): Rows {
  const items = wanted.map(({ name, type }) => {
    const own = findColumn(incoming.columns, name);
    const value = own ? dialect.quoteName(own.name) : 'null';
    return `${own?.type === type ? value : `cast(${value} as ${type})`} as ${dialect.quoteName(name)}`;
  });
  return { sql: `select ${items.join(', ')} from ${subquery(incoming.sql)} as incoming`, columns: namesOf(wanted) };
}
