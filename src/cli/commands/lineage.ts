import { Argument, Option } from 'commander';
import { dayToRender } from '../../plan/days.ts';
import type { CommandSpec } from '../call.ts';
import { EXIT } from '../io.ts';

interface Options {
  readonly downstream?: boolean;
  readonly output: 'tree' | 'json' | 'mermaid';
}

export const lineage: CommandSpec<Options> = {
  examples: [
    'wh lineage orders.amount',
    'wh lineage shop.users.phone --downstream',
    'wh lineage orders --output mermaid',
  ],
  arguments: () => [new Argument('<name>', 'a model, a seed or SOURCE.TABLE, with .COLUMN for one of its columns')],
  options: () => [
    new Option('--upstream', 'what it is made of (the default)').conflicts('downstream'),
    new Option('--downstream', 'what is made of it'),
    new Option('--output <format>', 'how to print it').choices(['tree', 'json', 'mermaid']).default('tree'),
  ],
  async run(call) {
    const [{ describeColumns }, { findSubject, lineageOf }, { lineageMermaid, lineageTree }] = await Promise.all([
      import('../../analyze/index.ts'),
      import('../../analyze/lineage/lineage.ts'),
      import('../report/lineage.ts'),
    ]);
    const { downstream, output } = call.options;
    const workspace = await call.workspace();
    const subject = findSubject(workspace.graph, call.args[0] ?? '');
    // Any model may name the subject's table by hand, so the graph doesn't tell which ones lie downstream.
    const facts = await describeColumns(
      workspace,
      dayToRender(workspace.project, new Date()),
      downstream ? undefined : [subject.node],
    );
    const found = lineageOf(workspace.graph, facts, subject, downstream ? 'downstream' : 'upstream');

    if (output === 'json') call.out.result(JSON.stringify(found, (_, value: unknown) => value ?? null, 2));
    else call.out.result(output === 'mermaid' ? lineageMermaid(found) : lineageTree(found, call.out.colors));
    for (const node of new Set(found.columns.map((column) => column.node))) {
      const doubt = facts.get(node)?.unchecked;
      if (doubt !== undefined) call.out.aside(doubt);
    }
    return EXIT.done;
  },
};
