import type { Day } from '../../calendar/day.ts';
import type { CommandSpec } from '../call.ts';
import { EXIT } from '../io.ts';
import { dayOption, environmentOption, selectionOptions, type SelectionOptions } from '../options.ts';

export const watch: CommandSpec<SelectionOptions & { date?: Day }> = {
  examples: ['wh watch', 'wh watch --select dim+ --date 2022-06-09'],
  options: () => [
    environmentOption('the environment to work in, in place of "watch"'),
    ...selectionOptions(),
    dayOption('--date <day>', 'the day to build, in place of the latest'),
  ],
  async run(call) {
    const [loop, { WatchReport }] = await Promise.all([import('../../watch/watch.ts'), import('../report/watch.ts')]);
    const { warningPolicyOf } = await import('../warning-policy.ts');
    const { options, out } = call;
    const environment = (await call.environment()) ?? 'watch';
    const message = `Working in the environment "${environment}". Production is read, and never changed.`;
    out.info(message, 'environment', { environment });
    await loop.watch(
      {
        project: call.projectOptions,
        cache: await call.cache(),
        selection: call.selectOptions(),
        date: options.date,
        environment,
        warningPolicy: ({ flags }) => warningPolicyOf(options, flags),
        log: (message, level) => out.log(message, level),
        onWait: call.openOptions('write').onWait,
        signal: call.io.signal,
      },
      new WatchReport(out, options.writeJson !== false),
    );
    return EXIT.done;
  },
};
