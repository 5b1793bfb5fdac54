import { appendFileSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import type { Bench } from './bench.ts';
import { expectRows } from './database.ts';
import { measuredRun, withProject } from './measured-run.ts';

const MEMORY_LIMIT = '512MB';
const BLOCK_ROWS = 10_000;
const FILE = 'in/2022-06-08/events.csv';

const FILES = {
  'project.yml': `name: bench
start_date: 2022-06-08
end_date: 2022-06-08
targets:
  dev: {type: duckdb, path: bench.duckdb, memory_limit: ${MEMORY_LIMIT}}
`,
  'models/sources.yml': `sources:
  - name: app
    tables:
      - name: events
        path: "in/{{ run_date }}/*.csv"
        columns:
          - {name: id, data_type: bigint}
          - {name: user_code, data_type: varchar}
          - {name: url, data_type: varchar}
          - {name: note, data_type: varchar}
          - {name: amount, data_type: "decimal(12,2)"}
          - {name: at, data_type: timestamp}
`,
  [FILE]: 'id,user_code,url,note,amount,at\n',
};

/** One day whose CSV file is many times the memory limit. */
export function largeFile(bench: Bench): Promise<void> {
  const gigabytes = 5 * bench.settings.scale;
  return withProject(FILES, async (root) => {
    const { bavail, bsize } = statfsSync(root);
    if (bavail * bsize < gigabytes * 3e9) throw new Error(`This needs ${gigabytes * 3} GB of free disk in ${root}.`);
    const rows = fill(join(root, FILE), gigabytes * 1e9);
    await bench.race(`Load a CSV file of ${gigabytes} GB and ${rows} rows, in ${MEMORY_LIMIT}`, [
      {
        name: 'wh',
        repeats: 1,
        run: () => measuredRun(root, ['run']),
        check: () => expectRows(join(root, 'bench.duckdb'), 'app.events', rows),
      },
    ]);
  });
}

/** Gives the number of rows written. */
function fill(path: string, bytes: number): number {
  let rows = 0;
  for (let written = 0; written < bytes; rows += BLOCK_ROWS) {
    const at = new Date(Date.UTC(2022, 5, 8) + rows).toISOString().slice(0, 19).replace('T', ' ');
    const block = Buffer.from(Array.from({ length: BLOCK_ROWS }, (_, index) => line(rows + index, at)).join(''));
    appendFileSync(path, block);
    written += block.length;
  }
  return rows;
}

function line(id: number, at: string): string {
  const noise = (Math.imul(id, 2654435761) >>> 0).toString(36);
  const url = `https://shop.example/products/${noise}?from=search&page=${id % 50}`;
  return `${id},00${id % 999_983},${url},"seen, then left (${noise})",${id % 1000}.${10 + (id % 90)},${at}\n`;
}
