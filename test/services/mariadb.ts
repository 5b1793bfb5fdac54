import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createConnection, type Connection } from 'mysql2/promise';

export const PASSWORD = 'p@ss/w0rd#1';
const START_ATTEMPTS = 600;

export interface MariaDb {
  /** Of the user `wh`, who may only read, in the database `shop`. */
  readonly url: string;
  readonly port: number;
  /** Runs statements as the administrator, in `shop`, and gives the rows of the last. */
  query(sql: string, values?: unknown[]): Promise<Record<string, unknown>[]>;
  stop(): Promise<void>;
}

/** Starts an empty server on loopback. `options` are further options of `mariadbd`. */
export async function startMariaDb(options: readonly string[] = []): Promise<MariaDb> {
  const folder = mkdtempSync(join(tmpdir(), 'wh-mariadb-'));
  const [socketPath, log] = [join(folder, 'socket'), join(folder, 'log')];
  // Debian keeps the server outside an ordinary user's path.
  const env = { ...process.env, PATH: `${process.env['PATH']}${delimiter}/usr/sbin` };
  const common = ['--no-defaults', `--datadir=${join(folder, 'data')}`, `--user=${userInfo().username}`];
  execFileSync('mariadb-install-db', [...common, '--auth-root-authentication-method=normal', '--skip-test-db'], {
    env,
    stdio: 'pipe',
  });

  const port = await freePort();
  const listening = ['--bind-address=127.0.0.1', `--port=${port}`, `--socket=${socketPath}`, '--skip-name-resolve'];
  const settings = ['--character-set-server=utf8mb4', '--innodb-flush-log-at-trx-commit=0', `--log-error=${log}`];
  const server = spawn('mariadbd', [...common, ...listening, ...settings, ...options], { env, stdio: 'ignore' });
  const exited = once(server, 'exit');
  const kill = () => server.kill('SIGKILL');
  process.once('exit', kill);

  let admin: Connection | undefined;
  for (let attempt = 0; !admin; attempt++) {
    if (server.exitCode !== null || attempt === START_ATTEMPTS)
      throw new Error(`MariaDB didn't start:\n${readFileSync(log, 'utf8')}`);
    await sleep(100);
    admin = await createConnection({
      socketPath,
      user: 'root',
      multipleStatements: true,
      charset: 'utf8mb4',
      dateStrings: true,
    }).catch(() => undefined);
  }
  const connection = admin;
  await connection.query(`create database shop; use shop;
    create user wh@'127.0.0.1' identified by '${PASSWORD}'; grant select on *.* to wh@'127.0.0.1'`);

  return {
    url: `mysql://wh:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}/shop`,
    port,
    async query(sql, values) {
      const [result] = await connection.query(sql, values);
      const last: unknown = Array.isArray(result) && Array.isArray(result.at(-1)) ? result.at(-1) : result;
      return Array.isArray(last) ? last : [];
    },
    async stop() {
      connection.destroy();
      process.off('exit', kill);
      kill();
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}
