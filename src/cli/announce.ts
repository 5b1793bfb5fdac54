import { diagnosticsOf, messageOf } from '../diagnostics/diagnostic.ts';
import type { Ending } from '../notify/index.ts';
import { readNotifySettings } from '../notify/settings.ts';
import type { Call } from './call.ts';
import type { RunOptions } from './run-options.ts';

/** Tells the project's webhooks how a run ended. Its warnings pass by `--warn-error`, so they can't fail the run. */
export async function announce(call: Call<RunOptions>, ending: Ending): Promise<void> {
  if (call.options.dryRun || call.options.empty || call.options.env !== undefined) return;
  try {
    const settings = readNotifySettings(call.projectOptions);
    if (!settings) return;
    const { notify } = await import('../notify/index.ts');
    call.out.diagnostics((await notify(settings, call.name, ending)).warnings);
  } catch (error) {
    const message = `No webhook was told: ${messageOf(error)}`;
    call.out.diagnostics([{ code: 'not-notified', severity: 'warning', message }]);
  }
}

/** What `work` throws is announced as a run that couldn't go on, and is then thrown again. */
export async function announcingErrors<T>(call: Call<RunOptions>, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const errors = diagnosticsOf(error, 'internal-error');
    await announce(call, { errors, interrupted: call.io.signal.aborted });
    throw error;
  }
}
