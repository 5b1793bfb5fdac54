import { join } from 'node:path';
import type { RenderOptions } from '../../compile/compiler.ts';
import type { ModelNode, Reference } from '../../compile/node.ts';
import { stringsIn } from '../../compile/parse/python.ts';
import type { Relation } from '../../engine/relation.ts';
import type { Build } from '../build.ts';
import { readBack, writeOut } from '../parquet.ts';
import { copyMacros } from './macros.ts';

interface Inputs {
  /** The view for each call of `dbt.ref` and `dbt.source`, by a key such as `ref.orders.v2`. */
  readonly names: Record<string, string>;
  /** They make those views, and the macros that it calls, in the model's scratch database. */
  readonly statements: readonly string[];
}

/** Writes what the model reads to files in `folder`. Each table keeps its name, so that the model's own SQL finds it. */
export async function copyInputs(build: Build<ModelNode>, options: RenderOptions, folder: string): Promise<Inputs> {
  const { node, compiler, session, project } = build;
  const { dialect } = session;
  const copies = new Map<string, { relation: Relation; select: string }>();
  const names: Record<string, string> = {};
  const want = (relation: Relation, select: string): string => {
    const name = dialect.relationName(relation);
    if (!copies.has(name.toLowerCase())) copies.set(name.toLowerCase(), { relation, select });
    return name;
  };
  const selectFrom = async (call: string): Promise<string> =>
    (await compiler.renderInline(`select * from {{ ${call} }}`, options, node)).sql;

  for (const reference of node.references) {
    const call = callOf(reference);
    names[keyOf(reference)] = want(compiler.resolve(call, node).relation, await selectFrom(call));
  }
  if (options.isIncremental) want(node.relation, await selectFrom('this'));
  for (const relation of tablesInStrings(node.code))
    if (await session.kindOf(relation)) want(relation, `select * from ${session.read(relation)}`);

  const statements: string[] = [];
  for (const { relation, select } of copies.values()) {
    const path = join(folder, `input-${statements.length}.parquet`);
    const columns = await session.describe(select);
    await session.query(writeOut(dialect, select, columns, path));
    const database = dialect.quoteName(relation.database ?? project.target.database ?? '');
    if ((relation.database ?? project.target.database) !== project.target.database)
      statements.push(`attach if not exists ':memory:' as ${database}`);
    statements.push(
      `create schema if not exists ${database}.${dialect.quoteName(relation.schema)}`,
      `create view ${dialect.relationName(relation)} as ${readBack(dialect, path, columns)}`,
    );
  }
  return { names, statements: [...statements, ...(await copyMacros(session, stringsIn(node.code)))] };
}

function callOf({ name, sourceName, packageName, version }: Reference): string {
  const args = [sourceName ?? packageName, name].flatMap((part) => (part === undefined ? [] : JSON.stringify(part)));
  if (version !== undefined) args.push(`version=${JSON.stringify(version)}`);
  return `${sourceName === undefined ? 'ref' : 'source'}(${args.join(', ')})`;
}

function keyOf({ name, sourceName, packageName, version }: Reference): string {
  const parts = [
    sourceName === undefined ? 'ref' : 'source',
    sourceName ?? packageName,
    name,
    version && `v${version}`,
  ];
  return parts.filter((part) => part !== undefined).join('.');
}

const NAME = String.raw`(?:\w+|"[^"]+")(?:\.(?:\w+|"[^"]+")){0,2}`;

/** What may be the name of a table: in SQL, as in `session.sql('select * from rates')`, or in `session.table('rates')`. */
function tablesInStrings(code: string): Relation[] {
  const inSql = stringsIn(code).flatMap((text) => [
    ...text.matchAll(new RegExp(String.raw`\b(?:from|join)\s+(${NAME})`, 'gi')),
  ]);
  const alone = code.matchAll(/\.(?:table|view)\(\s*['"]([\w.]+)['"]/g);
  return [...inSql, ...alone].map(([, written = '']) => {
    const [name = '', schema = 'main', database] = (written.match(/"[^"]+"|\w+/g) ?? [])
      .map((part) => part.replaceAll('"', ''))
      .reverse();
    return { database, schema, name };
  });
}
