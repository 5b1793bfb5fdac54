import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';

/** Passes connections on to the server, and breaks them at a chosen statement. */
export class Relay {
  port = 0;
  readonly #sockets = new Set<Socket>();
  readonly #server: Server;
  #watch: { pattern: RegExp; isSent: boolean; act(): void } | undefined;

  constructor(serverPort: number, listen: (accept: (socket: Socket) => void) => Server = createServer) {
    this.#server = listen((client) => {
      const server = connect({ port: serverPort, host: '127.0.0.1', noDelay: true });
      client.setNoDelay();
      for (const [socket, other] of [
        [client, server],
        [server, client],
      ] as const) {
        this.#sockets.add(socket);
        socket.on('error', () => {}).on('close', () => other.end());
      }
      server.pipe(client);
      client.on('data', (bytes: Buffer) => {
        const watch = this.#watch?.pattern.test(bytes.toString()) ? this.#watch : undefined;
        if (watch?.isSent !== false) server.write(bytes);
        if (!watch) return;
        this.#watch = undefined;
        watch.act();
      });
    });
  }

  async start() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.port = (this.#server.address() as AddressInfo).port;
    return this;
  }

  /** Resolves when the next statement that matches has been passed on. */
  sent(pattern: RegExp) {
    return new Promise<void>((act) => (this.#watch = { pattern, isSent: true, act }));
  }

  /** Breaks every connection at the next statement that matches, just before or just after the server gets it. */
  cut(when: 'before' | 'after', pattern: RegExp) {
    this.#watch = { pattern, isSent: when === 'after', act: () => this.#breakAll() };
  }

  async stop() {
    this.#breakAll();
    await once(this.#server.close(), 'close');
  }

  #breakAll() {
    for (const socket of this.#sockets) socket.destroySoon();
    this.#sockets.clear();
  }
}
