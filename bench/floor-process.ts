// The floor: a process that sends ready SQL to DuckDB and does nothing else. Its argument is the path of a Job.
import { readFileSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import type { Job } from './floor.ts';

const { database, config, threads, setup, statements }: Job = JSON.parse(readFileSync(process.argv[2] ?? '', 'utf8'));
const instance = await DuckDBInstance.create(database, config);
const connections = await Promise.all(Array.from({ length: threads }, () => instance.connect()));
for (const sql of setup) await connections[0]?.run(sql);

const ends = new Map(statements.map(({ id }) => [id, signal()]));
const queue = statements.values();
await Promise.all(
  connections.map(async (connection) => {
    for (const { id, sql, after } of queue) {
      for (const earlier of after) await ends.get(earlier)?.given;
      await connection.run(sql);
      ends.get(id)?.give();
    }
    connection.closeSync();
  }),
);
instance.closeSync();

function signal(): { given: Promise<void>; give: () => void } {
  let give = (): void => undefined;
  return { given: new Promise((resolve) => (give = resolve)), give };
}
