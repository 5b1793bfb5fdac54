import { createHmac } from 'node:crypto';
import type { Data } from '../project/data.ts';
import type { WEBHOOK_FORMATS } from '../project/schema/notify.ts';
import type { Message } from './message.ts';

/** How one service wants to be told. */
export interface Format {
  body(message: Message): Data;
  /** What proves that the sender has the secret, to be added to the address or to the body. */
  sign?(secret: string, now: Date): { readonly query?: Readonly<Record<string, string>>; readonly body?: Data };
  /** The fields of its answer that have an error's number and text, if it refuses with status 200. */
  readonly refusal?: readonly [code: string, text: string];
}

const SLACK_ESCAPES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

export const FORMATS: Readonly<Record<(typeof WEBHOOK_FORMATS)[number], Format>> = {
  json: { body: (message) => ({ ...message }) },
  slack: {
    // Without `mrkdwn: false`, the underscores in names would turn into italics.
    body: ({ text }) => ({ text: text.replace(/[&<>]/g, (sign) => SLACK_ESCAPES[sign] ?? sign), mrkdwn: false }),
  },
  dingtalk: {
    body: ({ text }) => ({ msgtype: 'text', text: { content: text } }),
    sign(secret, now) {
      const timestamp = String(now.getTime());
      return { query: { timestamp, sign: hmac(secret, `${timestamp}\n${secret}`) } };
    },
    refusal: ['errcode', 'errmsg'],
  },
  feishu: {
    // `<at …>` in the text would call on people.
    body: ({ text }) => ({ msg_type: 'text', content: { text: text.replaceAll('<', '＜') } }),
    // Unlike DingTalk, it counts in seconds, and signs an empty text with the time and the secret as the key.
    sign(secret, now) {
      const timestamp = String(Math.floor(now.getTime() / 1000));
      return { body: { timestamp, sign: hmac(`${timestamp}\n${secret}`, '') } };
    },
    refusal: ['code', 'msg'],
  },
};

function hmac(key: string, text: string): string {
  return createHmac('sha256', key).update(text).digest('base64');
}
