import type { ModelNode } from '../compile/node.ts';
import type { Build, Built } from './build.ts';

/** A select with parameters, which other models call as `{{ ref('name') }}(...)`. */
export async function buildTableFunction(build: Build<ModelNode>): Promise<Built> {
  const { node, session } = build;
  const parameters = [node.config['parameters'] ?? []].flat().map(String).join(', ');
  const name = session.dialect.relationName(node.relation);
  await session.execute(`create or replace function ${name}(${parameters}) as table (\n${await build.render()}\n)`);
  return {};
}
