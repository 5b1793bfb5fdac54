import { join } from 'node:path';
import { startMariaDb } from '../test/services/mariadb.ts';
import type { Bench } from './bench.ts';
import { expectRows } from './database.ts';
import { measuredRun, withProject } from './measured-run.ts';

/** Extracts a six-column table of two sizes from a MariaDB on the same machine. */
export async function mysql(bench: Bench): Promise<void> {
  const server = await startMariaDb();
  try {
    await server.query(`create table orders (
      id bigint primary key, customer int, status varchar(10), note varchar(60), amount decimal(12,2), created datetime(6))`);
    const files = {
      'project.yml': 'name: bench\ntargets: {dev: {type: duckdb, path: bench.duckdb}}\n',
      'models/sources.yml': `sources: [{name: shop, connection: "${server.url}", tables: [{name: orders}]}]`,
    };
    let present = 0;
    for (const rows of [bench.sized(1_000_000), bench.sized(10_000_000, 100)]) {
      await server.query(`insert into orders
        select seq, seq * 7919 % 100000, elt(1 + seq % 3, 'new', 'paid', 'sent'), concat('订单 ', md5(seq)), seq % 99991 / 100,
          '2022-06-08' + interval seq * 1234567 microsecond
        from seq_${present + 1}_to_${rows}`);
      present = rows;
      await withProject(files, async (root) => {
        const [wh] = await bench.race(`Extract ${rows} rows from MariaDB`, [
          {
            name: 'wh',
            repeats: 1,
            run: () => measuredRun(root, ['run']),
            check: () => expectRows(join(root, 'bench.duckdb'), 'shop.orders', rows),
          },
        ]);
        bench.target('rows a second', rows / wh.seconds, { atLeast: 150_000 });
      });
    }
  } finally {
    await server.stop();
  }
}
