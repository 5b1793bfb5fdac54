import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Bench } from './bench.ts';
import { expectRows, query } from './database.ts';
import { measuredRun, withProject } from './measured-run.ts';

const CUSTOMERS = 100_000;
/** Hashes hardly compress, so in three tables these come to about 1 GB. */
const ORDERS = 9_000_000;

const FILES = {
  'project.yml': 'name: bench\ntargets:\n  dev: {type: duckdb, path: bench.duckdb}\n',
  'models/sources.yml': `sources:
  - name: app
    tables:
      - {name: orders, path: orders.parquet, columns: [{name: customer_id, meta: {identifies: customer}}]}
`,
  'models/staged.sql':
    "{{ config(materialized='table') }} select id, customer_id::varchar as buyer, note from {{ source('app', 'orders') }}",
  'models/mart.sql':
    "{{ config(materialized='table') }} select id, buyer, upper(note) as note from {{ ref('staged') }}",
};

/** One customer, whose rows lie all over each table. */
export function erase(bench: Bench): Promise<void> {
  const orders = bench.sized(ORDERS, CUSTOMERS);
  return withProject(FILES, async (root) => {
    const [file, input] = [join(root, 'bench.duckdb'), join(root, 'orders.parquet')];
    const rows = `select range as id, range % ${CUSTOMERS} as customer_id, sha256(range::varchar) as note from range(${orders})`;
    await query(':memory:', `copy (${rows}) to '${input}'`);
    await measuredRun(root, ['run']);
    let customer = 0;
    await bench.race(`Erase one customer from a warehouse of ${(statSync(file).size / 1e9).toFixed(2)} GB`, [
      {
        name: 'wh',
        repeats: Math.min(3, bench.settings.repeats),
        run: () => measuredRun(root, ['erase', 'customer', String(++customer), '--yes']),
        check: async () => {
          await expectRows(file, `mart where buyer = '${customer}'`, 0);
          await expectRows(file, "mart where buyer = '0'", Math.ceil(orders / CUSTOMERS));
        },
      },
    ]);
  });
}
