import { labelOf, type Node, type NodeId, type TestNode, type UnitTestNode } from '../compile/node.ts';
import type { Graph } from '../graph/graph.ts';
import type { LoggedRun, RunLog } from '../artifacts/run-log.ts';
import type { SiteRun, SiteTest } from './data.ts';
import { textOf } from './node.ts';

type AnyTest = TestNode | UnitTestNode;

export function isTest(node: Node): node is AnyTest {
  return node.kind === 'test' || node.kind === 'unit_test';
}

/** A singular test belongs to every node that it reads. */
function subjectsOf({ subject, parents }: AnyTest): readonly NodeId[] {
  return subject === undefined ? parents : [subject];
}

export function testsOf(id: NodeId, graph: Graph, log: RunLog | undefined): SiteTest[] {
  const tests = graph.children(id).filter(isTest);
  return tests
    .filter((test) => subjectsOf(test).includes(id))
    .map((test) => {
      const generic = test.kind === 'test' ? test.generic : undefined;
      const settings = Object.entries(generic?.arguments ?? {})
        .filter(([name]) => name !== 'model' && name !== 'column_name')
        .map(([name, value]) => `${name}: ${textOf(value)}`);
      return {
        name: generic?.name ?? test.name,
        column: generic?.column,
        detail: test.description || settings.join('; ') || (generic ? '' : test.file.path),
        warnsOnly: test.config.severity === 'warn',
        result: log?.tests[test.id],
      };
    });
}

export function describeRun({ steps, ...run }: LoggedRun, graph: Graph): SiteRun {
  return {
    ...run,
    steps: steps.map(({ node: id, ...step }) => {
      const node = graph.nodes.get(id);
      return { ...step, label: node ? labelOf(node) : id, node: node && isTest(node) ? subjectsOf(node)[0] : node?.id };
    }),
  };
}
