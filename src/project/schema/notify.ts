import * as z from 'zod';
import { once, optional, values } from './values.ts';

export const WEBHOOK_FORMATS = ['json', 'slack', 'dingtalk', 'feishu'] as const;

/** These are rendered only once a run has ended, so that a variable that isn't set stops no run. */
export const LATE_WEBHOOK_KEYS: ReadonlySet<unknown> = new Set(['url', 'secret', 'headers', 'template']);

const LONGEST_TIMEOUT = 300;

export const webhookSchema = once(() => {
  const { text, label, oneOrMany, mapping, seconds } = values();
  return z
    .strictObject({
      url: text.describe('The address to post to. An empty one switches the webhook off.'),
      ...optional({
        format: z.enum(WEBHOOK_FORMATS).describe('The service that the body is made for; json by default.'),
        secret: text.describe("The signing secret of DingTalk's or Feishu's bot."),
        template: z.union([text, mapping]).describe('A body of your own, in Jinja.'),
        headers: z.record(text, label).describe('Further headers of the request.'),
        timeout: seconds
          .refine(
            (limit) => limit > 0 && limit <= LONGEST_TIMEOUT,
            `give more than 0 and up to ${LONGEST_TIMEOUT} seconds`,
          )
          .describe('How many seconds to wait for an answer; 10 by default.'),
        targets: oneOrMany.describe('The targets whose runs it is told of; all by default.'),
      }),
    })
    .refine(({ secret, format }) => !secret || format === 'dingtalk' || format === 'feishu', {
      path: ['secret'],
      error: 'only the formats dingtalk and feishu are signed, so name one, or put a token under headers',
    });
});

export type WebhookSettings = z.output<ReturnType<typeof webhookSchema>>;
