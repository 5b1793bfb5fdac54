import { fileURLToPath } from 'node:url';
import { startMariaDb } from '../test/services/mariadb.ts';
import { expectRows, measuredRun, withProject } from './measured-run.ts';

export interface MysqlFigures {
  readonly rows: number;
  readonly seconds: number;
  readonly rowsPerSecond: number;
  readonly cpuSeconds: number;
  readonly peakMegabytes: number;
}

/** Times `wh run` on a six-column table of each size, from a MariaDB on the same machine. */
export async function benchMysql(sizes: readonly number[] = [1_000_000, 10_000_000]): Promise<MysqlFigures[]> {
  const server = await startMariaDb();
  try {
    await server.query(`create table orders (
      id bigint primary key, customer int, status varchar(10), note varchar(60), amount decimal(12,2), created datetime(6))`);
    const files = {
      'project.yml': 'name: bench\n',
      'models/sources.yml': `sources: [{name: shop, connection: "${server.url}", tables: [{name: orders}]}]`,
    };
    const figures: MysqlFigures[] = [];
    for (const rows of sizes) {
      await server.query(`insert into orders
        select seq, seq * 7919 % 100000, elt(1 + seq % 3, 'new', 'paid', 'sent'), concat('订单 ', md5(seq)), seq % 99991 / 100,
          '2022-06-08' + interval seq * 1234567 microsecond
        from seq_${(figures.at(-1)?.rows ?? 0) + 1}_to_${rows}`);
      await withProject(files, async (root) => {
        const { seconds, cpuSeconds, peakMegabytes } = await measuredRun(root, ['run']);
        await expectRows(root, "{{ source('shop', 'orders') }}", rows);
        figures.push({ rows, seconds, rowsPerSecond: Math.round(rows / seconds), cpuSeconds, peakMegabytes });
      });
    }
    return figures;
  } finally {
    await server.stop();
  }
}

// Arguments are numbers of rows, smallest first.
if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const sizes = process.argv.slice(2).map(Number);
  console.table(await benchMysql(sizes.length > 0 ? sizes : undefined));
}
