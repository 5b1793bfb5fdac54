/**
 * Tells the project's webhooks that a run has failed, or that nothing is failing any more. Whatever goes wrong with
 * that is given back as a warning and never thrown, so it can't change what the run came to.
 */
import { withLoggedResults } from '../artifacts/logged-status.ts';
import { type Diagnostic, diagnosticsOf, WhError } from '../diagnostics/diagnostic.ts';
import { readStatus } from '../inspect/status.ts';
import type { RunResult } from '../run/run.ts';
import { withoutWaiting, withWarehouse } from '../workspace/connect.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { FORMATS } from './formats.ts';
import { Memory } from './memory.ts';
import { errorMessage, failureMessage, type Message, recoveryMessage, trialMessage } from './message.ts';
import { post } from './post.ts';
import { type Address, addressOf, bodyOf } from './request.ts';
import type { NotifySettings, Webhook } from './settings.ts';

/** How a run ended: with a result, or with errors that kept it from having one. */
export type Ending =
  | { readonly workspace: Workspace; readonly result: RunResult }
  | { readonly errors: readonly Diagnostic[]; readonly interrupted: boolean };

export interface Delivery {
  /** The hosts that took a message. */
  readonly told: string[];
  readonly warnings: Diagnostic[];
}

export function notify(settings: NotifySettings, command: string, ending: Ending): Promise<Delivery> {
  const sender = { ...settings, command };
  let stillFails: Promise<boolean> | undefined;
  return forEachWebhook(settings, async (webhook, address, send) => {
    const memory = new Memory(settings, address);
    if ('errors' in ending || !ending.result.succeeded) {
      const message =
        'errors' in ending
          ? errorMessage(sender, ending.errors, ending.interrupted)
          : failureMessage(sender, ending.result);
      return send(message).finally(() => memory.note(true));
    }
    const wasFailing = memory.isFailing ?? ending.result.hadFailures;
    if (wasFailing && !(await (stillFails ??= hasFailures(ending.workspace)))) {
      await send(recoveryMessage(sender, ending.result));
      return memory.note(false);
    }
    // A mistake in the template should show on a good night.
    bodyOf(webhook, address, trialMessage(sender), settings.context);
  });
}

/** Sends each webhook a message that says it is a test. */
export function tryWebhooks(settings: NotifySettings): Promise<Delivery> {
  return forEachWebhook(settings, (_webhook, _address, send) => send(trialMessage({ ...settings, command: 'notify' })));
}

type Send = (message: Message) => Promise<void>;

async function forEachWebhook(
  { webhooks, context }: NotifySettings,
  work: (webhook: Webhook, address: Address, send: Send) => Promise<void>,
): Promise<Delivery> {
  const delivery: Delivery = { told: [], warnings: [] };
  const warn = (error: unknown): void => {
    const found = diagnosticsOf(error, 'not-notified');
    delivery.warnings.push(...found.map((each) => ({ ...each, severity: 'warning' as const })));
  };
  const serve = async (webhook: Webhook): Promise<void> => {
    const address = addressOf(webhook, context);
    if (!address) return;
    await work(webhook, address, async (message) => {
      let body: unknown = FORMATS[webhook.format ?? 'json'].body(message);
      try {
        body = bodyOf(webhook, address, message, context);
      } catch (error) {
        // The ready body is better than no word at all.
        warn(error);
      }
      await post(webhook, address, body, context.env);
      delivery.told.push(address.url.host);
    });
  };
  await Promise.all(webhooks.map((webhook) => serve(webhook).catch(warn)));
  return delivery;
}

/** A run of other days or other models can succeed while what failed is failed still. If in doubt, a later run tells. */
async function hasFailures(workspace: Workspace): Promise<boolean> {
  try {
    const status = await withWarehouse(workspace, withoutWaiting(), (warehouse) => readStatus(workspace, warehouse));
    const { nodes, tests } = withLoggedResults(status, workspace.project);
    return (
      nodes.some(({ days }) => [...days.values()].some(({ state, skipped }) => state === 'failed' || skipped)) ||
      [...tests.values()].flat().some(({ status: result }) => result === 'fail' || result === 'error')
    );
  } catch (error) {
    if (error instanceof WhError && error.diagnostics[0]?.code === 'locked') return true;
    throw error;
  }
}
