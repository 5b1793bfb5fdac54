import { Argument, Option } from 'commander';
import { labelOf, type ModelNode } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Call, CommandSpec } from '../call.ts';
import { EXIT } from '../io.ts';
import { dayOption, environmentOption, selectionOptions, type SelectionOptions, wholeNumber } from '../options.ts';
import type { DayOptions } from '../run-options.ts';

interface DiffOptions extends DayOptions, SelectionOptions {
  readonly key?: string[];
  readonly limit: number;
  readonly output: 'text' | 'json' | 'markdown';
}

export const diff: CommandSpec<DiffOptions> = {
  examples: [
    'wh diff orders',
    'wh diff dim_user --from 2022-06-08 --to 2022-06-09 --key id',
    'wh diff --env dev --output markdown',
  ],
  arguments: () => [new Argument('[model]', 'the model to compare')],
  options: () => [
    environmentOption('compare the tables that this environment has changed with production'),
    dayOption('--date <day>', 'the day to compare the edited model on; by default the last one built').conflicts([
      'from',
      'to',
      'env',
    ]),
    dayOption('--from <day>', 'compare this published day'),
    dayOption('--to <day>', 'with this one'),
    new Option('--key <columns...>', 'what identifies a row; by default unique_key, or a unique test'),
    new Option('--limit <rows>', 'how many samples of each kind to print').argParser(wholeNumber(0)).default(5),
    new Option('--output <format>', 'how to print it').choices(['text', 'json', 'markdown']).default('text'),
    ...selectionOptions(),
  ],
  async run(call) {
    const { from, to, env, output } = call.options;
    if ((from === undefined) !== (to === undefined))
      refuse('Two days are needed to compare days.', 'Pass both --from and --to.');
    const isReview = env !== undefined && from === undefined;
    const selects = Object.values(call.selectOptions()).some((value) => value !== undefined);
    const [name] = call.args;
    if (!isReview && name === undefined)
      refuse('diff needs to be told what to compare.', 'Name a model, or pass --env NAME.');
    if (!isReview && (selects || output === 'markdown'))
      refuse(
        'Selectors and --output markdown are for comparing an environment with production.',
        'Pass --env NAME, without --from and --to.',
      );
    if (selects && name !== undefined) refuse('diff takes a model or selectors, not both.', `Add ${name} to --select.`);
    const workspace = await call.workspace();
    call.out.result(await (isReview ? review(call, workspace) : compareModel(call, workspace, name ?? '')));
    return EXIT.done;
  },
};

function refuse(message: string, hint: string): never {
  throw new WhError({ code: 'bad-flags', message, hint });
}

function keyOf({ options }: Call<DiffOptions>): string[] | undefined {
  return options.key?.flatMap((list) => list.split(','));
}

function findModel({ graph }: Workspace, name: string): ModelNode {
  const models = graph.order.filter((each) => each.kind === 'model' || each.kind === 'snapshot');
  const node = models.find((model) => labelOf(model) === name);
  if (node?.kind === 'model' || node?.kind === 'snapshot') return node;
  throw new WhError({
    code: 'unknown-model',
    message: `There is no model "${name}".`,
    hint: didYouMean(name, models.map(labelOf)),
  });
}

async function compareModel(call: Call<DiffOptions>, workspace: Workspace, name: string): Promise<string> {
  const { diffEdited } = await import('../../diff/edited.ts');
  const { comparisonToJson, formatComparison } = await import('../report/comparison.ts');
  const { out, options } = call;
  const { date, from, to, limit, output } = options;
  const days = from !== undefined && to !== undefined ? ([from, to] as const) : undefined;
  const request = {
    node: findModel(workspace, name),
    day: date,
    days,
    key: keyOf(call),
    samples: limit,
    signal: call.io.signal,
  };
  const found = await diffEdited(workspace, call.openOptions('read'), request);
  const title = days
    ? `${name}: ${from} against ${to}`
    : `${name}: as published, against its SQL now${found.day ? `, on ${found.day}` : ''}`;
  return output === 'json' || out.json
    ? comparisonToJson(found)
    : `${out.colors.bold(title)}\n${formatComparison(found, out.colors, out.width)}`;
}

async function review(call: Call<DiffOptions>, workspace: Workspace): Promise<string> {
  const { withWarehouse } = await import('../../workspace/connect.ts');
  const { diffEnvironment } = await import('../../diff/environment.ts');
  const { formatReview, reviewToJson, reviewToMarkdown } = await import('../report/review.ts');
  const {
    out,
    options,
    args: [model],
  } = call;
  const selected = model === undefined ? (await call.select(workspace)).nodes : [findModel(workspace, model)];
  const found = await withWarehouse(workspace, call.openOptions('read'), (warehouse) =>
    diffEnvironment(workspace, warehouse, { selected, key: keyOf(call), samples: options.limit }),
  );
  if (options.output === 'markdown') return reviewToMarkdown(found);
  return options.output === 'json' || out.json ? reviewToJson(found) : formatReview(found, out.colors, out.width);
}
