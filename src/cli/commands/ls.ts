import { Option } from 'commander';
import { labelOf, type Node } from '../../compile/node.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { CommandSpec } from '../call.ts';
import { EXIT } from '../io.ts';
import { selectionOptions, type SelectionOptions } from '../options.ts';

interface Options extends SelectionOptions {
  readonly output: 'selector' | 'name' | 'path' | 'json';
  readonly outputKeys?: string[];
}

const JSON_KEYS = [
  'name',
  'resource_type',
  'package_name',
  'original_file_path',
  'unique_id',
  'alias',
  'source_name',
  'config',
  'tags',
  'depends_on',
];

export const ls: CommandSpec<Options> = {
  examples: ['wh ls --select dim+ --resource-type model', 'wh ls --output-keys name config.materialized'],
  options: () => [
    ...selectionOptions(),
    new Option('--output <format>', 'what to print for each node')
      .choices(['selector', 'name', 'path', 'json'])
      .default('selector'),
    new Option('--output-keys <keys...>', 'print JSON with only these keys').implies({ output: 'json' }),
  ],
  async run(call) {
    const workspace = await call.workspace();
    const { models, resourceType } = call.options;
    const { nodes, blank } = await call.select(workspace);
    const isListed = ({ kind }: Node): boolean =>
      resourceType !== undefined || (models ? kind === 'model' : kind !== 'analysis');
    const listed = [...nodes, ...blank].filter(isListed).sort((a, b) => (a.id < b.id ? -1 : 1));
    if (listed.length === 0) call.out.aside('No nodes are selected.');
    else call.out.result(listed.map(await lineMaker(call.options, workspace)).join('\n'));
    return EXIT.done;
  },
};

async function lineMaker(
  { output, outputKeys }: Options,
  { project, engine }: Workspace,
): Promise<(node: Node) => string> {
  if (output === 'selector') return selectorOf;
  if (output === 'name') return labelOf;
  if (output === 'path') return ({ file }) => file.packagePath;
  const { nodeData } = await import('../../compile/node-data.ts');
  const { fromJs, jsonDumps } = await import('../../template/index.ts');
  const keys = outputKeys?.flatMap((key) => key.split(/[\s,]+/)) ?? JSON_KEYS;
  return (node) => {
    const data = nodeData(node, project, engine.dialect);
    const fields = keys.map((key) => [key, key.split('.').reduce<unknown>(fieldOf, data)] as const);
    return jsonDumps(fromJs(new Map(fields.filter(([, value]) => value !== undefined))));
  };
}

function fieldOf(holder: unknown, key: string): unknown {
  return typeof holder === 'object' && holder !== null ? Reflect.get(holder, key) : undefined;
}

function selectorOf(node: Node): string {
  // The end of its id names the version of the model too.
  if (node.kind === 'unit_test') return `unit_test:${node.packageName}.${node.id.split('.').slice(3).join('.')}`;
  const isNamedByKind = node.kind === 'source' || node.kind === 'exposure';
  return isNamedByKind ? `${node.kind}:${node.packageName}.${labelOf(node)}` : node.fqn.join('.');
}
