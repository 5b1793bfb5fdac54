import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { temporaryFolder } from '../support/project.ts';
import type { TestServer } from './mariadb.ts';

/** Makes the authorities `ca` and `other-ca`, and `server` and `client`, which the first signs. Gives the path of each. */
export function certificates() {
  const keys = temporaryFolder();
  const pem = (name: string) => join(keys, `${name}.pem`);
  const certify = (name: string, ...options: string[]) => {
    const files = ['-keyout', pem(`${name}-key`), '-out', pem(name)];
    const request = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-subj', `/CN=${name}`];
    execFileSync('openssl', [...request, ...files, ...options], { stdio: 'pipe' });
  };
  certify('ca');
  certify('other-ca');
  const signed = ['-CA', pem('ca'), '-CAkey', pem('ca-key')];
  certify('server', ...signed, '-addext', 'subjectAltName=IP:127.0.0.1');
  certify('client', ...signed);
  return pem;
}

/** The URL of a relay to the server that calls `cut`, and passes on no more, once `limit` bytes have come through. */
export async function relay(server: TestServer, limit: number, cut: (client: Socket) => void) {
  const listener = createServer((client) => {
    const upstream = connect(server.port, '127.0.0.1');
    for (const socket of [client, upstream]) onTestFinished(() => void socket.on('error', () => {}).destroy());
    for (const socket of [client, upstream]) socket.on('error', () => {});
    client.pipe(upstream);
    upstream.on('data', (chunk) => {
      if (upstream.bytesRead <= limit) return void client.write(chunk);
      upstream.pause();
      cut(client);
    });
  }).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  onTestFinished(() => void listener.close());
  return server.url.replace(`:${server.port}`, `:${(listener.address() as AddressInfo).port}`);
}
