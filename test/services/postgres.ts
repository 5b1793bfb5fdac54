import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Client } from 'pg';
import { freePort, PASSWORD, type TestServer } from './mariadb.ts';

const START_ATTEMPTS = 600;
const DEBIAN_VERSIONS = '/usr/lib/postgresql';
/** PostgreSQL refuses to run as root. */
const NOBODY = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;

/** Debian keeps the server's programs off the path. */
function program(name: string) {
  const version = existsSync(DEBIAN_VERSIONS) && readdirSync(DEBIAN_VERSIONS).at(-1);
  return version ? join(DEBIAN_VERSIONS, version, 'bin', name) : name;
}

/** Starts an empty server on loopback. Each of `files` is copied to its data folder, under the name that it has there. */
export async function startPostgres(
  settings: readonly string[] = [],
  files: Record<string, string> = {},
): Promise<TestServer> {
  const data = mkdtempSync(join(tmpdir(), 'wh-postgres-'));
  const own = (path: string) => NOBODY && chownSync(path, NOBODY.uid, NOBODY.gid);
  own(data);
  const as = { ...NOBODY, cwd: data };
  const logins = ['--username=admin', '--auth-local=trust', '--auth-host=scram-sha-256'];
  await promisify(execFile)(program('initdb'), [data, ...logins, '--encoding=UTF8', '--locale=C', '--no-sync'], as);
  for (const [name, path] of Object.entries(files)) {
    writeFileSync(join(data, name), readFileSync(path), { mode: 0o600 });
    own(join(data, name));
  }

  const port = await freePort();
  const all = [
    'listen_addresses=127.0.0.1',
    `port=${port}`,
    `unix_socket_directories=${data}`,
    'fsync=off',
    ...settings,
  ];
  const server = spawn(program('postgres'), ['-D', data, ...all.map((one) => `--${one}`)], {
    ...as,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let log = '';
  server.stderr.on('data', (text) => (log += text));
  const exited = once(server, 'exit');
  // With this signal it ends its other processes too.
  const kill = () => server.kill('SIGQUIT');
  process.once('exit', kill);

  const connect = async (database: string) => {
    for (let attempt = 0; server.exitCode === null && attempt < START_ATTEMPTS; attempt++) {
      const client = new Client({ host: data, port, user: 'admin', database }).on('error', () => {});
      if ((await client.connect().catch(() => false)) !== false) return client;
      await sleep(100);
    }
    throw new Error(`PostgreSQL didn't start:\n${log}`);
  };
  const first = await connect('postgres');
  await first.query('create database shop');
  await first.end();
  const admin = await connect('shop');
  await admin.query(`create user wh password '${PASSWORD}' in role pg_read_all_data`);

  return {
    url: `postgres://wh:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}/shop`,
    port,
    data,
    query: async (sql, values) => [await admin.query(sql, values)].flat().at(-1)!.rows,
    async stop() {
      await admin.end();
      process.off('exit', kill);
      kill();
      await exited;
      rmSync(data, { recursive: true, force: true });
    },
  };
}
