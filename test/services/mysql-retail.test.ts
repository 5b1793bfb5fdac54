import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { repository, TestProject } from '../support/project.ts';
import { startMariaDb, type TestServer } from './mariadb.ts';

const TABLES = ['t_district', 't_user_login', 't_store'];
const read = (path: string) => readFileSync(join(repository, path), 'utf8');

let server: TestServer;
beforeAll(async () => void (server = await startMariaDb()));
afterAll(() => server.stop());

/** Rows in an order and a spelling in which they can be compared. */
function comparable(rows: Record<string, unknown>[]) {
  const entries = rows.map((row) =>
    Object.entries(row).map(([name, value]) => [name.toLowerCase(), value === null ? null : `${value as string}`]),
  );
  return entries.map((row) => JSON.stringify(row)).sort();
}

test('the retail feeds, replayed through the server day by day, give the reference tables', async () => {
  const project = TestProject.copyOf(join(repository, 'examples/retail'), ['project.yml', 'models']);
  project.env = { RETAIL_URL: server.url };
  await server.query(read('examples/retail/schema.sql'));

  for (const day of ['2022-06-08', '2022-06-09', '2022-06-10', '2022-06-11']) {
    for (const table of TABLES) {
      const rows = parse(read(`seeds/raw/retail/${table}/dt=${day}/part-0.csv`), {
        from: 2,
        cast: (field) => field || null,
      });
      await server.query(`truncate ${table}; insert into ${table} values ?`, [rows]);
    }
    await project.ok('run --date', day);
  }
  // The server no longer knows what these days were like.
  await project.ok('run --from 2022-06-08 --to 2022-06-11');
  await project.ok('test');

  for (const table of TABLES) {
    const expected = read(`test/fixtures/expected/ods_${table}.jsonl`)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const rows = await project.rows(`select cast(columns(*) as varchar) from {{ ref('ods_${table}') }}`);
    expect(comparable(rows)).toEqual(comparable(expected));
  }
});
