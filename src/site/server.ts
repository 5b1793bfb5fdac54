import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, WhError } from '../diagnostics/diagnostic.ts';
import { redact } from '../diagnostics/secrets.ts';
import type { LiveState, SiteData } from './data.ts';
import { toJson, toPage } from './page.ts';

const HOST = '127.0.0.1';

/** A page elsewhere can point a name of its own at this machine, so other names are refused. */
const LOCAL_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

/** Serves one page from memory, and tells the browsers that have it open when there is a newer one. */
export class SiteServer {
  private readonly server: Server = createServer((request, response) => this.answer(request, response));
  private readonly listeners = new Set<ServerResponse>();
  private json: string;
  private state: LiveState;

  constructor(data: SiteData) {
    this.json = toJson(data);
    this.state = { generatedAt: data.generatedAt };
  }

  /** Gives its address. Port 0 is any free one. */
  async listen(port: number): Promise<string> {
    try {
      await once(this.server.listen(port, HOST), 'listening');
    } catch (error) {
      throw new WhError({
        code: 'cannot-listen',
        message: `Can't serve on port ${port}: ${messageOf(error)}`,
        hint: 'Choose another with --port. With --port 0, wh finds a free one.',
      });
    }
    return `http://${HOST}:${(this.server.address() as AddressInfo).port}/`;
  }

  show(data: SiteData): void {
    this.json = toJson(data);
    this.announce({ ...this.state, generatedAt: data.generatedAt });
  }

  /** Above the last good page. Undefined takes them away. */
  showErrors(text: string | undefined): void {
    this.announce({ ...this.state, errors: text && redact(text) });
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.server.close(resolve));
    this.server.closeAllConnections();
    await closed;
  }

  private announce(state: LiveState, to: Iterable<ServerResponse> = this.listeners): void {
    this.state = state;
    for (const listener of to) listener.write(`data: ${JSON.stringify(state)}\n\n`);
  }

  private answer({ url = '/', headers }: IncomingMessage, response: ServerResponse): void {
    const start = (status: number, type: string): ServerResponse =>
      response.writeHead(status, { 'content-type': `${type}; charset=utf-8`, 'cache-control': 'no-store' });
    const [path] = url.split('?');
    if (!LOCAL_HOST.test(headers.host ?? '')) start(403, 'text/plain').end('Use the address that wh printed.\n');
    else if (path === '/' || path === '/index.html') start(200, 'text/html').end(toPage(this.json, { live: true }));
    else if (path === '/data.json') start(200, 'application/json').end(this.json);
    else if (path === '/events') {
      this.listeners.add(response.on('close', () => this.listeners.delete(response)));
      this.announce(this.state, [start(200, 'text/event-stream')]);
    } else start(404, 'text/plain').end('There is no such page.\n');
  }
}
