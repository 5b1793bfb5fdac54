import type { ModelNode } from '../compile/node.ts';
import type { Write } from '../engine/write.ts';
import { listOf } from '../project/config.ts';
import type { Build, Built } from './build.ts';
import { contractDefinitions } from './contract.ts';
import { createIndexes } from './indexes.ts';

export async function buildView(build: Build<ModelNode>): Promise<Built> {
  const sql = await build.render();
  await contractDefinitions(build, sql);
  await create(build, { kind: 'view', sql });
  return {};
}

export async function buildTable(build: Build<ModelNode>): Promise<Built> {
  return { rows: await createTable(build, await build.render()) };
}

/** Replaces whatever has the model's name with a table of these rows, under its contract if it has one. */
export async function createTable(
  build: Build<ModelNode>,
  sql: string,
  partitionBy = listOf(build.node.config.partition_by),
): Promise<number | undefined> {
  const definitions = await contractDefinitions(build, sql);
  const rows = await create(build, { kind: 'table', sql, partitionBy, definitions });
  await createIndexes(build);
  return rows;
}

/** A project can word the statement itself, by overriding `create_table_as` or `create_view_as`. */
async function create(
  { node, compiler, session, renderOptions }: Build<ModelNode>,
  write: Write & { readonly kind: 'table' | 'view' },
): Promise<number | undefined> {
  const { kind, sql } = write;
  const isOwn = [`create_${kind}_as`, `get_create_${kind}_as_sql`].some((macro) => compiler.hasMacro(macro, node));
  if (!isOwn) return session.write(node.relation, write);
  await compiler.callMacro('wh._create_by_macro', { kind, sql }, node, renderOptions);
  return undefined;
}
