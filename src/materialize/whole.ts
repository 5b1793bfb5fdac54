import type { ModelNode } from '../compile/node.ts';
import { listOf } from '../project/config.ts';
import type { Build, Built } from './build.ts';
import { contractDefinitions } from './contract.ts';
import { createIndexes } from './indexes.ts';

export async function buildView(build: Build<ModelNode>): Promise<Built> {
  const sql = await build.render();
  await contractDefinitions(build, sql);
  await build.session.write(build.node.relation, { kind: 'view', sql });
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
  const rows = await build.session.write(build.node.relation, { kind: 'table', sql, partitionBy, definitions });
  await createIndexes(build);
  return rows;
}
