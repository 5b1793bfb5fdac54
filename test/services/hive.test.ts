// Compares wh with real Hive on generated HiveQL. HIVE is the path of a `hive` command that reads this machine's files.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { FILE, generator, TABLE } from '../hive/generator.ts';
import { HiveFolder } from '../hive/support.ts';

const { HIVE, PROPERTY_SEED = '1', PROPERTY_RUNS = '100' } = process.env;

test.runIf(HIVE)('generated HiveQL gives what Hive gives', { timeout: 0 }, async () => {
  const { expression, query } = generator(Number(PROPERTY_SEED));
  const statements = Array.from({ length: Number(PROPERTY_RUNS) }, (_, index) =>
    index % 20 === 19 ? query() : `select id, ${expression()} from f`,
  );
  const folder = new HiveFolder({ 'f.txt': FILE });
  const script = [
    'set hive.cli.errors.ignore=true',
    TABLE.replace('create', 'create temporary'),
    `load data local inpath '${folder.path('f.txt')}' into table f`,
    ...statements.flatMap((statement) => [statement, "select '(end)'"]),
  ];
  folder.write({ 'all.hql': script.map((statement) => `${statement};\n`).join('') });
  const results = (printed: string) => printed.split('(end)\n').map((rows) => rows.split('\n').sort().join('\n'));
  const theirs = results(
    execFileSync(HIVE!, ['-S', '-f', folder.path('all.hql')], {
      encoding: 'utf8',
      maxBuffer: Infinity,
      stdio: ['ignore', 'pipe', 'ignore'],
    }),
  );
  const ours = results((await folder.hive('-f', folder.path('all.hql'))).stdout);
  expect(theirs).toHaveLength(statements.length + 1);
  // Where Hive fails there is nothing to compare with.
  for (const [index, statement] of statements.entries())
    if (theirs[index] !== '') expect.soft(ours[index], statement).toBe(theirs[index]);
});
