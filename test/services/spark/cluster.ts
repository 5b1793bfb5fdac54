import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from '../mariadb.ts';

export interface Cluster {
  /** The master's. */
  readonly url: string;
  /** Ends one worker together with its executor, as if its machine had gone down. */
  killWorker(): void;
  stop(): void;
}

/** Starts a standalone master and two workers of one core each, on loopback. */
export async function startCluster(home: string): Promise<Cluster> {
  const folder = mkdtempSync(join(tmpdir(), 'wh-cluster-'));
  const env = {
    ...process.env,
    SPARK_HOME: home,
    SPARK_LOCAL_IP: '127.0.0.1',
    SPARK_LOCAL_DIRS: folder,
    SPARK_MASTER_OPTS: '-Dspark.master.rest.enabled=false',
    LC_ALL: 'C.UTF-8',
  };
  const groups: number[] = [];
  const killLast = () => process.kill(-groups.pop()!, 'SIGKILL');
  const stop = () => {
    process.off('exit', stop);
    while (groups.length > 0) killLast();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  };
  process.once('exit', stop);

  const start = async (role: string, ready: RegExp, ...options: string[]) => {
    const address = ['--host', '127.0.0.1', '--webui-port', `${await freePort()}`];
    // In a group of its own, so that its executors can be killed with it.
    const daemon = spawn(join(home, 'bin/spark-class'), [`org.apache.spark.deploy.${role}`, ...address, ...options], {
      cwd: folder,
      env,
      detached: true,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    groups.push(daemon.pid!);
    let log = '';
    daemon.stderr.on('data', (text) => ready.test((log += text)) && daemon.emit('ready'));
    await Promise.race([once(daemon, 'ready'), once(daemon, 'exit')]);
    if (!ready.test(log)) throw new Error(`Spark's ${role} didn't start:\n${log}`);
  };
  const port = await freePort();
  const url = `spark://127.0.0.1:${port}`;
  await start('master.Master', /elected leader/, '--port', `${port}`);
  for (const name of ['one', 'two'])
    await start(
      'worker.Worker',
      /registered with master/,
      '--cores',
      '1',
      '--memory',
      '1g',
      '--work-dir',
      join(folder, name),
      url,
    );
  return { url, killWorker: killLast, stop };
}
