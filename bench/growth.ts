import { deepStrictEqual } from 'node:assert';
import { join } from 'node:path';
import type { Bench, Contender } from './bench.ts';
import { query } from './database.ts';
import { measuredRun, remove, withProject } from './measured-run.ts';
import { Generated } from './models.ts';

export function moreModels(bench: Bench): Promise<void> {
  const fewer = bench.sized(1000);
  return withProject({}, async (root) => {
    const small = new Generated(join(root, 'small'), fewer);
    const large = new Generated(join(root, 'large'), fewer * 10);
    for (const [title, work] of [
      ['Parse', 'parseCold'],
      ['Compile', 'compileCold'],
      ['Build', 'buildCold'],
    ] as const) {
      const [before, after] = await bench.race(`${title} ten times the models`, [
        { name: `${small.models} models`, ...small[work]() },
        { name: `${large.models} models`, ...large[work](), ...(work === 'buildCold' && { repeats: 1 }) },
      ]);
      bench.target('times as long', after.seconds / before.seconds, { atMost: 12 });
    }
  });
}

export function chain(bench: Bench): Promise<void> {
  const length = bench.sized(10_000);
  return withProject(
    { ...chainFiles('short', Math.round(length / 10)), ...chainFiles('long', length) },
    async (root) => {
      const building = (folder: string, models: number): Contender => ({
        name: `${models} models`,
        repeats: 1,
        prepare: () => remove(join(root, folder), 'target', 'bench.duckdb'),
        run: () => measuredRun(join(root, folder), ['run']),
        check: async () =>
          deepStrictEqual(await query(join(root, folder, 'bench.duckdb'), `from m${models}`), [[String(models)]]),
      });
      const [before, after] = await bench.race('Build a chain of tables, each of which reads the last', [
        building('short', Math.round(length / 10)),
        building('long', length),
      ]);
      bench.target('times as long', after.seconds / before.seconds, { atMost: 12 });
    },
  );
}

function chainFiles(folder: string, length: number): Record<string, string> {
  const files = {
    [`${folder}/project.yml`]: `name: bench
targets: {dev: {type: duckdb, path: bench.duckdb}}
models: {bench: {+materialized: table}}
`,
    [`${folder}/models/m1.sql`]: 'select 1 as depth',
  };
  for (let at = 2; at <= length; at++)
    files[`${folder}/models/m${at}.sql`] = `select depth + 1 as depth from {{ ref('m${at - 1}') }}`;
  return files;
}
