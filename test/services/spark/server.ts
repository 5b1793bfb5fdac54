import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../mariadb.ts';

const START_SECONDS = 240;
const JDBC_DRIVERS = [
  process.env['MARIADB_JDBC_JAR'] ?? '/usr/share/java/mariadb-java-client.jar',
  process.env['POSTGRES_JDBC_JAR'] ?? '/usr/share/java/postgresql.jar',
].join(delimiter);

/** On tiny tables, optimising code costs more than it saves. */
const QUICK_JAVA = '-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseParallelGC';

export interface Spark {
  readonly port: number;
  /** Where the databases' folders are. */
  readonly warehouse: string;
  log(): string;
  stop(): Promise<void>;
}

/** Starts a Thrift server with an empty metastore, on loopback. */
export async function startSpark(
  home: string,
  { hiveSettings = [] as string[], master = 'local[2]' } = {},
): Promise<Spark> {
  const folder = mkdtempSync(join(tmpdir(), 'wh-spark-'));
  const port = await freePort();
  const logPath = join(folder, 'log');
  const output = openSync(logPath, 'a');
  const options = [
    ['--master', master],
    ['--class', 'org.apache.spark.sql.hive.thriftserver.HiveThriftServer2'],
    ['--driver-memory', '2g'],
    ['--driver-class-path', JDBC_DRIVERS],
    ['--driver-java-options', QUICK_JAVA],
    ['--conf', `spark.executor.extraJavaOptions=${QUICK_JAVA}`],
    ['--conf', `spark.executor.extraClassPath=${JDBC_DRIVERS}`],
    ['--conf', 'spark.ui.enabled=false'],
    ['--conf', 'spark.sql.shuffle.partitions=2'],
    // Derby loses a connection whenever a cancel catches it at work, and these tests would drain the usual pool.
    ['--conf', 'spark.hadoop.datanucleus.connectionPool.maxActive=200'],
    ['--conf', `spark.local.dir=${folder}`],
    ['spark-internal'],
    ['--hiveconf', 'hive.server2.thrift.bind.host=127.0.0.1'],
    ['--hiveconf', `hive.server2.thrift.port=${port}`],
    ...hiveSettings.map((setting) => ['--hiveconf', setting]),
  ];
  const env = { ...process.env, SPARK_HOME: home, SPARK_LOCAL_IP: '127.0.0.1', LC_ALL: 'C.UTF-8' };
  const server = spawn(join(home, 'bin/spark-submit'), options.flat(), {
    cwd: folder,
    env,
    stdio: ['ignore', output, output],
  });
  const exited = once(server, 'exit');
  const kill = () => server.kill('SIGKILL');
  process.once('exit', kill);

  const log = () => readFileSync(logPath, 'utf8');
  const stop = async () => {
    process.off('exit', kill);
    kill();
    await exited;
    rmSync(folder, { recursive: true, force: true });
  };
  for (let second = 0; !(await isListening(port)); second++) {
    if (server.exitCode !== null || second === START_SECONDS) {
      const failure = new Error(`Spark didn't start:\n${log()}`);
      await stop();
      throw failure;
    }
    await sleep(1000);
  }
  return { port, warehouse: join(folder, 'spark-warehouse'), log, stop };
}

async function isListening(port: number) {
  const socket = connect(port, '127.0.0.1');
  try {
    await once(socket, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
