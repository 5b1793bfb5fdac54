import { expect, test } from 'vitest';
import type { Node } from '../../src/compile/node.ts';
import { buildGraph } from '../../src/graph/graph.ts';
import { TestProject } from '../support/project.ts';

test('a cycle is printed as a path, with the line of each ref', async () => {
  const project = new TestProject({
    'models/a.sql': "select *\nfrom {{ ref('b') }}",
    'models/b.sql': "select * from {{ ref('c') }}",
    'models/c.sql': "select * from {{ ref('a') }}",
    'models/below.sql': "select * from {{ ref('a') }}",
    'models/selfish.sql': "select * from {{ ref('selfish') }}",
  });
  const { code, stderr } = await project.wh('ls');
  expect(code).toBe(2);
  expect(stderr).toContain('a -> b -> c -> a');
  expect(stderr).toContain('models/a.sql:2:9');
  expect(stderr).toContain('selfish -> selfish');
  expect(stderr).not.toContain('below');
});

test('a ref of a cycle that a macro makes is shown at the call of the macro', async () => {
  const project = new TestProject({
    'macros/m.sql': "{% macro m() %}{{ ref('a') }}{% endmacro %}",
    'models/a.sql': 'select *\nfrom {{ m() }}',
  });
  expect((await project.wh('ls')).stderr).toContain('models/a.sql:2:9');
});

test('a chain of 10,000 nodes is sorted and walked', () => {
  const chain = Array.from({ length: 10_000 }, (_, index) => ({
    id: `m${index}`,
    parents: index === 0 ? [] : [`m${index - 1}`],
  }));
  const graph = buildGraph({ nodes: new Map(chain.toReversed().map((node) => [node.id, node as unknown as Node])) });
  expect(graph.order).toEqual(chain);
  expect(graph.descendants(['m0']).size).toBe(9999);
  expect([...graph.ancestors(['m9999'], 2)]).toEqual(['m9998', 'm9997']);
});
