import { WhError } from '../../diagnostics/diagnostic.ts';
import type { CommandSpec } from '../call.ts';
import { EXIT } from '../io.ts';

export const notify: CommandSpec = {
  examples: ['wh notify', 'wh notify --target prod'],
  async run(call) {
    const { readNotifySettings } = await import('../../notify/settings.ts');
    const { tryWebhooks } = await import('../../notify/index.ts');
    const { target } = await call.project();
    const settings = readNotifySettings(call.projectOptions);
    const { told = [], warnings = [] } = settings ? await tryWebhooks(settings) : {};
    if (told.length === 0 && warnings.length === 0) {
      throw new WhError({
        code: 'no-webhook',
        message: `The project has no webhook with an address for the target ${target.name}.`,
        hint: 'Add one under notify: in the project file, or set the variable that its url is taken from.',
      });
    }
    for (const host of told) call.out.info(`Sent a test message to ${host}.`, 'notified', { host });
    call.out.diagnostics(warnings.map((warning) => ({ ...warning, severity: 'error' })));
    return warnings.length === 0 ? EXIT.done : EXIT.failed;
  },
};
