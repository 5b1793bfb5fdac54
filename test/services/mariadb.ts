import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { createConnection, type Connection } from 'mysql2/promise';

export const PASSWORD = 'p@ss/w0rd#1';
const START_ATTEMPTS = 600;

export interface TestServer {
  /** Of the user `wh`, who may only read, in the database `shop`. */
  readonly url: string;
  readonly port: number;
  /** Where its files are. */
  readonly data: string;
  /** Runs statements as the administrator, in `shop`, and gives the rows of the last. */
  query(sql: string, values?: unknown[]): Promise<Record<string, unknown>[]>;
  stop(): Promise<void>;
}

// Debian keeps the server outside an ordinary user's path.
const env = { ...process.env, PATH: `${process.env['PATH']}${delimiter}/usr/sbin` };

/** Starts an empty server on loopback. `options` are further options of `mariadbd`. */
export function startMariaDb(options: readonly string[] = []): Promise<TestServer> {
  return start(
    'mariadbd',
    ['mariadb-install-db', '--auth-root-authentication-method=normal', '--skip-test-db'],
    options,
  );
}

/** The same with MySQL itself, from the folder that has its `bin`. It makes certificates of its own, and offers TLS. */
export function startMysql(home: string, options: readonly string[] = []): Promise<TestServer> {
  const program = join(home, 'bin/mysqld');
  return start(program, [program, '--initialize-insecure'], ['--mysqlx=off', '--skip-log-bin', ...options]);
}

async function start(
  program: string,
  [installer, ...how]: readonly string[],
  options: readonly string[],
): Promise<TestServer> {
  const folder = mkdtempSync(join(tmpdir(), 'wh-mysql-'));
  const [socketPath, log] = [join(folder, 'socket'), join(folder, 'log')];
  const common = ['--no-defaults', `--datadir=${join(folder, 'data')}`, `--user=${userInfo().username}`];
  await promisify(execFile)(installer!, [...common, ...how], { env });

  const port = await freePort();
  const listening = ['--bind-address=127.0.0.1', `--port=${port}`, `--socket=${socketPath}`, '--skip-name-resolve'];
  const settings = ['--character-set-server=utf8mb4', '--innodb-flush-log-at-trx-commit=0', `--log-error=${log}`];
  const server = spawn(program, [...common, ...listening, ...settings, ...options], { env, stdio: 'ignore' });
  const exited = once(server, 'exit');
  const kill = () => server.kill('SIGKILL');
  process.once('exit', kill);

  let admin: Connection | undefined;
  for (let attempt = 0; !admin; attempt++) {
    if (server.exitCode !== null || attempt === START_ATTEMPTS)
      throw new Error(`${program} didn't start:\n${readFileSync(log, 'utf8')}`);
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
    data: join(folder, 'data'),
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
