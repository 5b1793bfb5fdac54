import { Argument, Option } from 'commander';
import { labelOf } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import type { CommandSpec } from '../call.ts';
import { EXIT } from '../io.ts';
import { dayOption, wholeNumber } from '../options.ts';
import type { DayOptions } from '../run-options.ts';

interface DiffOptions extends DayOptions {
  readonly key?: string[];
  readonly limit: number;
  readonly output: 'text' | 'json';
}

export const diff: CommandSpec<DiffOptions> = {
  examples: ['wh diff orders', 'wh diff dim_user --from 2022-06-08 --to 2022-06-09 --key id'],
  arguments: () => [new Argument('<model>', 'the model to compare')],
  options: () => [
    dayOption('--date <day>', 'the day to compare the edited model on; by default the last one built').conflicts([
      'from',
      'to',
    ]),
    dayOption('--from <day>', 'compare this published day'),
    dayOption('--to <day>', 'with this one'),
    new Option('--key <columns...>', 'what identifies a row; by default unique_key, or a unique test'),
    new Option('--limit <rows>', 'how many samples of each kind to print').argParser(wholeNumber(0)).default(5),
    new Option('--output <format>', 'how to print it').choices(['text', 'json']).default('text'),
  ],
  async run(call) {
    const { withWarehouse } = await import('../../workspace/connect.ts');
    const { diffModel, needsTrialBuild } = await import('../../diff/index.ts');
    const { comparisonToJson, formatComparison } = await import('../report/comparison.ts');
    const {
      out,
      args: [name = ''],
    } = call;
    const { date, from, to, key, limit, output } = call.options;
    if ((from === undefined) !== (to === undefined))
      throw new WhError({
        code: 'bad-flags',
        message: 'Two days are needed to compare days.',
        hint: 'Pass both --from and --to.',
      });
    const workspace = await call.workspace();
    const models = workspace.graph.order.filter((each) => each.kind === 'model' || each.kind === 'snapshot');
    const node = models.find((model) => labelOf(model) === name);
    if (node?.kind !== 'model' && node?.kind !== 'snapshot')
      throw new WhError({
        code: 'unknown-model',
        message: `There is no model "${name}".`,
        hint: didYouMean(name, models.map(labelOf)),
      });

    const days = from !== undefined && to !== undefined ? ([from, to] as const) : undefined;
    const request = {
      node,
      day: date,
      days,
      key: key?.flatMap((list) => list.split(',')),
      samples: limit,
      signal: call.io.signal,
    };
    const access = needsTrialBuild(workspace, request) ? 'write' : 'read';
    const found = await withWarehouse(workspace, call.openOptions(access), (warehouse) =>
      diffModel(workspace, warehouse, request),
    );
    const title = days
      ? `${name}: ${from} against ${to}`
      : `${name}: as published, against its SQL now${found.day ? `, on ${found.day}` : ''}`;
    out.result(
      output === 'json' || out.json
        ? comparisonToJson(found)
        : `${out.colors.bold(title)}\n${formatComparison(found, out.colors, out.width)}`,
    );
    return EXIT.done;
  },
};
