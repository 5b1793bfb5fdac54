import { hash } from 'node:crypto';
import type { ModelNode } from '../compile/node.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import { locate } from '../diagnostics/location.ts';
import type { Build } from './build.ts';

interface Index {
  readonly columns: readonly string[];
  readonly unique?: boolean;
}

/** Makes the model's `indexes` on its table, which has just been created. */
export async function createIndexes({ node, session }: Build<ModelNode>): Promise<void> {
  const indexes = node.config['indexes'] ?? [];
  if (!Array.isArray(indexes) || !indexes.every(isIndex)) {
    throw new WhError({
      code: 'bad-setting',
      message: `The indexes of ${node.name} aren't a list of indexes.`,
      hint: "Write indexes=[{'columns': ['id'], 'unique': true}].",
      location: locate(node.file, node.offset),
    });
  }
  const table = session.read(node.relation);
  for (const { columns, unique } of indexes) {
    const digest = hash('sha256', JSON.stringify([columns, unique]));
    const name = session.dialect.quoteName(`${node.relation.name}_${digest.slice(0, 8)}`);
    await session.execute(`create ${unique ? 'unique ' : ''}index ${name} on ${table} (${columns.join(', ')})`);
  }
}

function isIndex(value: unknown): value is Index {
  return typeof value === 'object' && value !== null && 'columns' in value && Array.isArray(value.columns);
}
