import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { D3, DAILY, datedProject, projectFile, TODAY } from '../support/days.ts';

export interface Post {
  url: URL;
  headers: IncomingHttpHeaders;
  text: string;
  json: ReturnType<typeof JSON.parse>;
}

/** A server on this machine that keeps what it is sent. `take` gives what has come since it was last called. */
export async function webhookServer(answer = (_post: Post, response: ServerResponse): unknown => response.end('{}')) {
  const posts: Post[] = [];
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      const json = request.headers['content-type'] === 'application/json' ? JSON.parse(body) : undefined;
      const post = { url: new URL(request.url!, origin), headers: request.headers, text: body, json };
      posts.push(post);
      answer(post, response);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const take = () => posts.splice(0).sort((a, b) => a.url.pathname.localeCompare(b.url.pathname));
  return { origin, take, events: () => take().map(({ json }) => json.event) };
}

/** Three days of events, whose ids must not be null, and a model below them. */
export function notifyingProject(settings: string) {
  const project = datedProject({
    'project.yml': projectFile(D3, settings),
    'models/events.sql': `{{ config(${DAILY}) }} select id, value ${TODAY}`,
    'models/events.yml': 'models: [{name: events, columns: [{name: id, data_tests: [not_null]}]}]',
    'models/counts.sql': `{{ config(${DAILY}) }} select count(*) as n from {{ ref('events') }} where dt = '{{ run_date }}'`,
  });
  // Nothing may leave this machine through a proxy of the developer's.
  project.env = { no_proxy: '*' };
  return project;
}
