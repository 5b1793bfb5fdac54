import type { Relation } from '../../engine/relation.ts';
import { isEphemeral, type NodeDescription, type RelationNode, type TestNode } from '../node.ts';
import type { Setup } from '../setup.ts';
import { cteName, PARTS, RelationValue } from './relation.ts';

export function relationValue({ project, engine }: Setup, relation: Relation): RelationValue {
  const database = relation.database ?? project.targetContext['database'];
  return new RelationValue(engine.dialect, {
    path: {
      database: typeof database === 'string' ? database : null,
      schema: relation.schema,
      identifier: relation.name,
    },
    fullName: engine.dialect.relationName(relation),
  });
}

/** How other nodes refer to this one. */
export function nodeRelation(setup: Setup, node: NodeDescription<RelationNode | TestNode>): RelationValue {
  if (isEphemeral(node)) {
    const identifier = cteName(node.relation.name);
    const path = { database: null, schema: null, identifier };
    return new RelationValue(setup.engine.dialect, { path, type: 'cte', quote: { identifier: /\W/.test(identifier) } });
  }
  const value = relationValue(setup, node.relation);
  if (node.kind !== 'source' || node.origin !== undefined) return value;
  const { quoting, externalLocation } = node.table;
  const isUnquoted = PARTS.some((part) => quoting[part] === false);
  return value.with({ quote: isUnquoted ? quoting : undefined, substitute: () => externalLocation });
}
