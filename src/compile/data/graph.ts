import { fromJs, type Dict, type Value } from '../../template/index.ts';
import type { Linked } from '../link/link.ts';
import { nodeValue } from '../node-data.ts';
import type { Node } from '../node.ts';
import type { Setup } from '../setup.ts';
import { otherResources } from './resources.ts';

/** A test that is left out only because a node that it reads is. dbt keeps it among the nodes, as disabled. */
export function isStrandedTest({ kind, config }: Node): boolean {
  return kind === 'test' && config.enabled;
}

/** What templates see as `graph`. Packages keep state in it, so all renders of one compiler must share it. */
export function graphValue(setup: Setup, linked: Linked): Value {
  const section = (...kinds: Node['kind'][]): [string, Dict][] =>
    [...linked.nodes].filter(([, { kind }]) => kinds.includes(kind)).map(([id, node]) => [id, nodeValue(node, setup)]);
  const stranded = linked.disabled.filter(isStrandedTest).map((node): [string, Dict] => {
    const value = nodeValue(node, setup);
    (value.get('config') as Dict).set('enabled', false);
    return [node.id, value];
  });
  const { hooks, ...others } = otherResources(setup, linked);
  const nodes = [...section('model', 'seed', 'snapshot', 'analysis', 'test'), ...stranded, ...(fromJs(hooks) as Dict)];
  return new Map<Value, Value>([
    ['exposures', new Map(section('exposure'))],
    ['functions', new Map()],
    ['nodes', new Map(nodes)],
    ['sources', new Map(section('source'))],
    ...(fromJs(others) as Dict),
  ]);
}
