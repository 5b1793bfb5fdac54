import { labelOf, type ModelNode } from '../compile/node.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import type { Build, Built } from './build.ts';

/** A select with parameters, which other models call as `{{ ref('name') }}(...)`. */
export async function buildTableFunction(build: Build<ModelNode>): Promise<Built> {
  const { node, session } = build;
  if (node.reads.salt) {
    throw new WhError({
      code: 'exposed-salt',
      message: `${labelOf(node)} is a table function, whose definition would show the salt of mask_hash to every reader.`,
      hint: 'Hash the column in a model that it reads.',
    });
  }
  const parameters = [node.config['parameters'] ?? []].flat().map(String).join(', ');
  const name = session.read(node.relation);
  await session.execute(`create or replace function ${name}(${parameters}) as table (\n${await build.render()}\n)`);
  return {};
}
