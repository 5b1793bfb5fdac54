// Every expected row here is what Apache Hive 2.3.9 printed.
import { execFile } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, test } from 'vitest';
import { repository } from '../support/project.ts';
import { FILE, TABLE } from './generator.ts';
import { fixtures, HiveFolder, recorded } from './support.ts';

const joined = (rows: string[][]) => rows.map((row) => row.join('\t'));

describe('the traps of HiveQL', () => {
  const { setup, cases } = recorded('cases.json');
  let results: string[][];
  beforeAll(async () => {
    const folder = new HiveFolder();
    await folder.lines(setup.join(';'));
    const clearing = 'drop view if exists wv; drop table if exists w; drop table if exists w2';
    results = await folder.each(
      cases.map(({ sql }) => [...sql, ...(/create (?!temporary macro)/.test(sql[0]) ? [clearing] : [])].join(';\n')),
    );
  });

  test.each(cases.map((each, index) => ({ ...each, index })))('$name', ({ sql, rows, ordered, index }) => {
    const tidy = (lines: string[]) => {
      const unpadded = sql.at(-1).startsWith('describe') ? lines.map((line) => line.trim().split(/\s+/).join()) : lines;
      return ordered ? unpadded : unpadded.toSorted();
    };
    expect(tidy(results[index])).toEqual(tidy(joined(rows)));
  });
});

test.each(recorded('scripts.json'))('$name', async ({ files, sql, rows }) => {
  expect((await new HiveFolder(files).lines(sql)).toSorted()).toEqual(rows.toSorted());
});

test('generated expressions and queries', async () => {
  const { expressions, queries } = recorded('generated.json');
  const folder = new HiveFolder({ 'f.txt': FILE });
  await folder.lines(`${TABLE}; load data local inpath '\${dir}/f.txt' into table f`);
  const results = await folder.each([
    ...expressions.map(([sql]) => `select ${sql} from f`),
    ...queries.map(([sql]) => sql),
  ]);
  expect(expressions.map(([sql], index) => [sql, results[index]])).toEqual(expressions);
  expect(queries.map(([sql], index) => [sql, results[expressions.length + index].toSorted()])).toEqual(queries);
});

test("a warehouse's shell scripts run unchanged, with a wrapper on PATH", async () => {
  const bike = join(fixtures, 'bike');
  const { days, tables } = recorded('bike/expected.json');
  const folder = new HiveFolder({
    'bin/hive': `#!/bin/sh\nexec '${process.execPath}' '${join(repository, 'bin/wh.cjs')}' hive "$@"\n`,
  });
  chmodSync(folder.path('bin/hive'), 0o755);
  const env = {
    ...folder.env,
    PATH: `${folder.path('bin')}:${process.env.PATH}`,
    DATA_ROOT: join(bike, 'data'),
    LC_ALL: 'C.UTF-8',
  };
  for (const day of days)
    await promisify(execFile)('bash', [join(bike, 'nightly.sh'), day, day === days[0] ? 'first' : ''], { env });

  const all = Object.entries<{ columns: string[]; rows: string[][] }>(tables);
  const results = await folder.each(
    all.map(([name, { columns }]) => `select \`${columns.join('`, `')}\` from ${name}`),
  );
  expect(all).toHaveLength(17);
  for (const [index, [name, { rows }]] of all.entries())
    expect(results[index].toSorted(), name).toEqual(joined(rows).toSorted());
});
