import { createHmac } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { D2, D3, eventFile, projectFile } from '../support/days.ts';
import { repository, TestProject } from '../support/project.ts';
import { notifyingProject, webhookServer } from './support.ts';

const hmac = (key: string, text: string) => createHmac('sha256', key).update(text).digest('base64');

test('each service gets its own body and signature, and a template makes any other', async () => {
  const { origin, take } = await webhookServer();
  const project = notifyingProject(`
notify:
  - {url: "${origin}/1?access_token=ding-token", format: dingtalk, secret: "{{ env_var('DING') }}"}
  - {url: ${origin}/2, format: feishu, secret: fei-secret}
  - {url: "{{ env_var('SLACK') }}", format: slack}
  - url: ${origin}/4
    format: feishu
    secret: fei-secret
    template: {msg_type: text, count: "{{ totals.failed }}", names: "{{ failures | map(attribute='name') | list }}"}
  - {url: ${origin}/5, template: '{"says": {{ text | tojson }}}', headers: {Authorization: "Bearer {{ env_var('DING') }}"}}
  - {url: ${origin}/6, template: "{{ event }} on {{ target }}", headers: {Content-Type: text/plain}}
  - {url: "{{ env_var('WH_UNSET', '') }}", secret: "{{ env_var('WH_UNSET') }}", format: dingtalk}
`);
  project.env = { ...project.env, DING: 'SECding\n', SLACK: `${origin}/3/slack-token` };
  project.write({
    'models/<b>&.sql': "{{ config(materialized='table', alias='b') }} select ('ali' || 'ce')::int as n",
  });
  const { code, output } = await project.wh('run --debug');
  expect([code, output]).toEqual([1, expect.not.stringContaining('warning')]);

  const posts = take();
  const [ding, feishu, slack, own, asJson, asText] = posts;
  const text = ding.json.text.content;
  expect(text).toContain('- <b>&: its SQL failed, at models/<b>&.sql');
  expect(ding.json).toEqual({ msgtype: 'text', text: { content: text } });
  const { timestamp, ...query } = Object.fromEntries(ding.url.searchParams);
  expect(query).toEqual({ access_token: 'ding-token', sign: hmac('SECding', `${timestamp}\nSECding`) });
  expect(Math.abs(Number(timestamp) - Date.now())).toBeLessThan(3_600_000);

  const proofOf = ({ json }) => ({
    timestamp: expect.stringMatching(/^\d{10}$/),
    sign: hmac(`${json.timestamp}\nfei-secret`, ''),
  });
  expect(feishu.json).toEqual({ ...proofOf(feishu), msg_type: 'text', content: { text: text.replaceAll('<', '＜') } });
  expect(slack.json.text).toContain('- &lt;b&gt;&amp;: its SQL failed');
  expect(own.json).toEqual({ ...proofOf(own), msg_type: 'text', count: 1, names: ['<b>&'] });
  expect([asJson.json, asJson.headers.authorization]).toEqual([{ says: text }, 'Bearer SECding']);
  expect(asText.text).toBe('failed on dev');
  expect(posts).toHaveLength(6);

  await project.ok('docs generate');
  const written = globSync('target/**', { cwd: project.root }).map((path) => path + project.read(path));
  expect([output, ...written, ...posts.map((post) => post.text)].join()).not.toMatch(/-token|SECding|fei-secret/);
  expect(posts.map((post) => post.text).join()).not.toContain('alice');
});

test("a webhook that fails is a warning, and changes neither the run's result nor the others' messages", async () => {
  let isDown = true;
  const { origin, take } = await webhookServer(({ url }, response) => {
    if (url.pathname === '/silent' && isDown) return;
    if (url.pathname === '/moved') response.writeHead(307, { location: '/elsewhere' }).end();
    else if (url.pathname === '/gone/its-token') response.writeHead(404).end(`Cannot POST ${url.pathname}`);
    else if (url.pathname === '/ding') response.end('{"errcode": 310000, "errmsg": "sign not match"}');
    else if (url.pathname === '/feishu') response.end('{"code": 19021, "msg": "sign match fail"}');
    else if (url.pathname === '/cut') response.destroy();
    else response.end('ok');
  });
  const project = notifyingProject(`
notify:
  - {url: ${origin}/silent, timeout: "{{ env_var('LIMIT') }}"}
  - {url: ${origin}/moved}
  - {url: ${origin}/gone/its-token}
  - {url: ${origin}/ding, format: dingtalk}
  - {url: ${origin}/feishu, format: feishu}
  - {url: ${origin}/cut}
  - {url: ${origin}/template, template: '{"text": "{{ text }}"}'}
  - {url: "{{ env_var('WH_UNSET') }}"}
  - {url: hooks/without-scheme}
`);
  project.env.LIMIT = '10';
  const good = await project.ok('run --quiet --warn-error');
  expect(good.stderr).toMatch(/doesn't give JSON/);
  expect(good.stderr).toMatch(/WH_UNSET isn't set/);
  expect(good.stderr).toMatch(/must start with https/);
  expect(take()).toEqual([]);

  project.env.LIMIT = '0.3';
  const { code, stderr } = await project.write(eventFile(D2, ',b')).wh('run --quiet');
  expect(code).toBe(1);
  for (const why of [
    "didn't answer within 0.3 s",
    'answered 307',
    '404 Cannot POST /gone/*****',
    'sign not match',
    'sign match fail',
    'other side closed',
  ])
    expect(stderr).toContain(why);
  expect(stderr).not.toContain('its-token');
  const posts = take();
  expect(posts.map(({ url }) => url.pathname)).not.toContain('/elsewhere');
  expect(posts.find(({ url }) => url.pathname === '/template')?.json.event).toBe('failed');

  // A recovery is owed until it has been taken.
  await project.write(eventFile(D2, '2,b')).ok('run --warn-error');
  [isDown, project.env.LIMIT] = [false, '10'];
  take();
  await project.ok('run');
  const again = take().map(({ url }) => url.pathname);
  expect([again.includes('/silent'), again.includes('/template')]).toEqual([true, false]);
});

test.each([
  ['{url: $URL, fromat: slack}', /Unknown setting "fromat"[^]*format/],
  ['[{url: $URL, format: teams}]', /"format" must be json, slack, dingtalk, feishu/],
  ['{url: $URL, secret: hush}', /only the formats dingtalk and feishu are signed/],
  ['{url: $URL, timeout: 0}', /more than 0/],
])('%s is refused, without showing the address', async (settings, message) => {
  const { origin, events } = await webhookServer();
  const project = notifyingProject(`notify: ${settings.replace('$URL', `${origin}/unseen`)}`);
  const { code, stderr } = await project.wh('run');
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/unseen|hush/);
  expect(events()).toEqual(['failed']);
});

test("wh notify tries each webhook, here with the manual's template", async () => {
  const { origin, take } = await webhookServer();
  const manual = readFileSync(join(repository, 'docs/alerts.md'), 'utf8');
  const project = notifyingProject(/```yaml\n(notify:[^]*?)```/.exec(manual)![1]);
  project.env.SHOP_WECOM_WEBHOOK = `${origin}/hook`;
  expect((await project.ok('notify')).stdout).toContain(`Sent a test message to ${new URL(origin).host}.`);
  expect(take()[0].json).toEqual({
    msgtype: 'text',
    text: { content: expect.stringContaining('🟢 shop (dev): wh notify can reach') },
  });

  project.env.SHOP_WECOM_WEBHOOK = '';
  expect(await project.wh('notify')).toMatchObject({ code: 2, stderr: expect.stringContaining('no webhook') });
  project.write({ 'project.yml': projectFile(D3, 'notify: {url: nonsense}') });
  expect((await project.wh('notify')).code).toBe(1);
  expect((await new TestProject().wh('notify')).code).toBe(2);
});
