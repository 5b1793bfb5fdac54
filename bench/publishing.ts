// What publishing by rename and an environment cost on a large warehouse.
import { deepStrictEqual, ok } from 'node:assert';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Bench, Contender } from './bench.ts';
import { query } from './database.ts';
import { measuredRun, remove, withProject, writeFiles } from './measured-run.ts';

const DATABASE = 'warehouse.duckdb';
const HOME = `.${DATABASE}.wh`;
const DAYS = 20;
/** Hashes don't compress, so a row takes 32 bytes. */
const ROWS_IN_5_GB = 160_000_000;

const project = (publish: string): string => `name: large
start_date: 2024-01-01
end_date: 2024-01-${DAYS}
targets: {dev: {publish: ${publish}}}`;

function summary(edit: number): Record<string, string> {
  return {
    'models/summary.sql': `{{ config(materialized='incremental', day_column='dt') }}
      select ${edit} as edit, count(*) as events from {{ ref('events') }} where dt = '{{ run_date }}'`,
  };
}

export function largeWarehouse(bench: Bench): Promise<void> {
  const rows = Math.ceil(bench.sized(ROWS_IN_5_GB, 3_000_000) / DAYS);
  const hashes = ['a', 'b', 'c', 'd'].map((name) => `hash(i, '${name}{{ run_date }}') as ${name}`).join(', ');
  const events = `{{ config(materialized='incremental', day_column='dt') }} select ${hashes} from range(${rows}) t(i)`;
  return withProject(
    { 'project.yml': project('in_place'), 'models/events.sql': events, ...summary(0) },
    async (root) => {
      const database = join(root, DATABASE);
      await measuredRun(root, ['run']);
      let edit = 0;
      const editing = (name: string, publish: string, prepare?: () => void): Contender => ({
        name,
        prepare() {
          writeFiles(root, { 'project.yml': project(publish), ...summary(++edit) });
          prepare?.();
        },
        run: () => measuredRun(root, ['run']),
        check: async () => deepStrictEqual(await query(database, 'select max(edit) from summary'), [[String(edit)]]),
      });
      const size = `${(statSync(database).size / 1e9).toFixed(1)} GB`;
      await bench.race(`Publishing one small change to ${size}, with nothing kept beside it`, [
        editing('wh, in place', 'in_place'),
        editing('wh, by rename', 'rename', () => remove(root, HOME)),
      ]);
      // The second publication leaves the first spare copy.
      writeFiles(root, summary(++edit));
      await measuredRun(root, ['run']);
      await bench.race('The same night after night', [editing('wh, by rename', 'rename')]);

      const own = join(root, HOME, 'environments/dev/warehouse_dev.duckdb');
      const [environment] = await bench.race(`A new environment over ${size}`, [
        {
          ...editing('wh', 'rename', () => remove(root, join(HOME, 'environments'))),
          run: () => measuredRun(root, ['run', '--env', 'dev']),
          check: ({ output }) => ok(output.includes('1 built')),
        },
      ]);
      bench.target('seconds', environment.seconds, { atMost: 1 });
      bench.note(`Its file has ${(statSync(own).size / 1e6).toFixed(1)} MB.`);
    },
  );
}
