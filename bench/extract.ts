import { join } from 'node:path';
import { startMariaDb, type TestServer } from '../test/services/mariadb.ts';
import { startPostgres } from '../test/services/postgres.ts';
import type { Bench } from './bench.ts';
import { expectRows } from './database.ts';
import { measuredRun, withProject } from './measured-run.ts';

const COLUMNS = 'id bigint primary key, customer int, status varchar(10), note varchar(60), amount decimal(12,2)';

export async function mysql(bench: Bench): Promise<void> {
  await extract(bench, await startMariaDb(), {
    name: 'MariaDB',
    create: `create table orders (${COLUMNS}, created datetime(6))`,
    fill: (first, last) => `insert into orders
      select seq, seq * 7919 % 100000, elt(1 + seq % 3, 'new', 'paid', 'sent'), concat('订单 ', md5(seq)), seq % 99991 / 100,
        '2022-06-08' + interval seq * 1234567 microsecond
      from seq_${first}_to_${last}`,
    rowsPerSecond: 150_000,
  });
}

export async function postgres(bench: Bench): Promise<void> {
  await extract(bench, await startPostgres(), {
    name: 'PostgreSQL',
    create: `create table orders (${COLUMNS}, created timestamp) with (autovacuum_enabled = false)`,
    fill: (first, last) => `insert into orders
      select seq, seq * 7919 % 100000, (array['new', 'paid', 'sent'])[1 + seq % 3], '订单 ' || md5(seq::text), seq % 99991 / 100.0,
        timestamp '2022-06-08' + seq * interval '1.234567 seconds'
      from generate_series(${first}::bigint, ${last}) as seq`,
    rowsPerSecond: 200_000,
  });
}

interface Database {
  readonly name: string;
  readonly create: string;
  fill(first: number, last: number): string;
  readonly rowsPerSecond: number;
}

/** Extracts a six-column table of two sizes from a server on the same machine. */
async function extract(bench: Bench, server: TestServer, database: Database): Promise<void> {
  try {
    await server.query(database.create);
    const files = {
      'project.yml': 'name: bench\ntargets: {dev: {type: duckdb, path: bench.duckdb}}\n',
      'models/sources.yml': `sources: [{name: shop, connection: "${server.url}", tables: [{name: orders}]}]`,
    };
    let present = 0;
    for (const rows of [bench.sized(1_000_000), bench.sized(10_000_000, 100)]) {
      await server.query(database.fill(present + 1, rows));
      present = rows;
      await withProject(files, async (root) => {
        const [wh] = await bench.race(`Extract ${rows} rows from ${database.name}`, [
          {
            name: 'wh',
            repeats: 1,
            run: () => measuredRun(root, ['run']),
            check: () => expectRows(join(root, 'bench.duckdb'), 'shop.orders', rows),
          },
        ]);
        bench.target('rows a second', rows / wh.seconds, { atLeast: database.rowsPerSecond });
      });
    }
  } finally {
    await server.stop();
  }
}
