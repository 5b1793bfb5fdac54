import { chmodSync, chownSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import type { Connection } from './connection.ts';
import { quoteName, quoteText } from './dialect.ts';

/**
 * Replaces a database's file with a fresh copy of its content. Deleted rows stay in a file's blocks, free or not, and in
 * its statistics, and nothing else gets them out. `amend` gives statements for the copy, which it finds under `alias`.
 * The copy stays attached, and so locked, and the connection can only be closed after this.
 */
export async function rewriteFile(
  connection: Connection,
  database: string,
  amend: (alias: string) => string[],
): Promise<void> {
  const [found] = await connection.rows(`
    select path, regexp_extract(tags['storage_version'], 'v[0-9.]+'), block_size
    from duckdb_databases() join pragma_database_size() using (database_name)
    where lower(database_name) = lower(${quoteText(database)}) and type = 'duckdb' and path is not null and not encrypted`);
  if (!found) {
    for (const statement of amend(database)) await connection.run(statement);
    return;
  }
  const [path = '', version, blockSize] = found.map(String);
  const file = realpathSync(path);
  const [fresh, alias] = [`${file}.rewritten`, `_wh_fresh_${database}`];
  const clear = (): void => {
    for (const left of [fresh, `${fresh}.wal`]) rmSync(left, { force: true });
  };
  clear();
  const options = `block_size ${blockSize}${version ? `, storage_version '${version}'` : ''}`;
  await connection.run(
    `checkpoint ${quoteName(database)}; attach ${quoteText(fresh)} as ${quoteName(alias)} (${options})`,
  );
  const { mode, uid, gid } = statSync(file);
  chmodSync(fresh, mode);
  if (process.getuid?.() === 0) chownSync(fresh, uid, gid);
  const copying = `copy from database ${quoteName(database)} to ${quoteName(alias)}`;
  try {
    for (const statement of [copying, ...amend(alias), `checkpoint ${quoteName(alias)}`])
      await connection.run(statement);
    renameSync(fresh, file);
  } finally {
    clear();
  }
}
