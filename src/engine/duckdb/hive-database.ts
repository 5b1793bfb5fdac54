import type { HiveDatabase, Row } from '../../hive/index.ts';
import type { OpenOptions } from '../engine.ts';
import type { State } from '../state.ts';
import { Catalog } from './catalog.ts';
import { Connection, rowsOf } from './connection.ts';
import { openDatabaseFile } from './database-file.ts';
import { duckdbDialect } from './dialect.ts';
import { toSqlError } from './errors.ts';
import { addHiveRuntime } from './hive-runtime.ts';
import { StateTable } from './state-table.ts';

export interface OpenHiveDatabase extends Omit<HiveDatabase, 'isBuiltByWh'> {
  /** The ledger, if `wh run` has built tables here. */
  readState(): Promise<State>;
  close(): void;
}

/** Scripts that a scheduler starts side by side take turns, so the wait is as long as a night. */
const LOCK_SECONDS = 12 * 3600;

/** Opens a file for `wh hive`, which has no project and so no target of its own. */
export async function openHiveDatabase(path: string, options: OpenOptions): Promise<OpenHiveDatabase> {
  const target = { path, lock_timeout: LOCK_SECONDS, config_options: { autoinstall_known_extensions: false } };
  const file = await openDatabaseFile(target, options);
  const connection = new Connection(await file.instance.connect());
  const interrupt = (): void => connection.interrupt();
  options.signal?.addEventListener('abort', interrupt);
  addHiveRuntime(connection.driver);
  const [[name] = []] = await connection.rows(`set errors_as_json = true; select current_database()`);
  const database = name as string;

  return {
    name: database,
    isWritable: options.access === 'write',
    async rows(sql, parameters) {
      const result = parameters
        ? await connection.driver
            .run(sql, [...parameters])
            .catch((error: unknown) => Promise.reject(toSqlError(error, sql)))
        : await connection.run(sql);
      return rowsOf(result) as Row[];
    },
    async *batches(sql) {
      const result = await connection.run(sql);
      for (let index = 0; index < result.chunkCount; index++) yield result.getChunk(index).getRows() as Row[];
    },
    readState: () => new StateTable(connection, new Catalog(connection, database), duckdbDialect(database)).read(),
    close() {
      options.signal?.removeEventListener('abort', interrupt);
      connection.close();
      file.close();
    },
  };
}
