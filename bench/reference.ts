// The cases on the reference warehouse.
import { deepStrictEqual, ok } from 'node:assert';
import { appendFileSync, cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { globSync } from 'tinyglobby';
import type { Bench, Contender } from './bench.ts';
import { expectRows, tableSizes } from './database.ts';
import { defaultRows, firstBuildOf, type ManifestNode, measureFloor } from './floor.ts';
import { measuredRun, remove, REPOSITORY, withProject } from './measured-run.ts';

const DAY = '2022-06-08';
const DATABASE = 'warehouse.duckdb';
const MEMORY_LIMIT = '2GB';
/** The feeds that grow with a shop's traffic. */
const LOGS = `seeds/raw/{shopmall/*,nshop/useractlog,nshop/releasedatas}/dt=${DAY}/*`;

function copyReference(root: string): void {
  for (const name of ['project.yml', 'models', 'project_macros', 'seeds'])
    cpSync(join(REPOSITORY, name), join(root, name), { recursive: true });
}

export function fourDays(bench: Bench): Promise<void> {
  return withProject({}, async (root) => {
    copyReference(root);
    const check = async (): Promise<void> => {
      const expected = globSync('test/fixtures/expected/*.jsonl', { cwd: REPOSITORY, absolute: true });
      ok(expected.length > 0);
      for (const path of expected)
        await expectRows(join(root, DATABASE), basename(path, '.jsonl'), linesOf(path).length);
    };
    const settings = readFileSync(join(root, 'project.yml'), 'utf8');
    ok(settings.includes(`path: ${DATABASE}`));
    const publishing = (name: string, publish: string): Contender => ({
      name,
      prepare() {
        remove(root, 'target', DATABASE, `.${DATABASE}.wh`);
        writeFileSync(join(root, 'project.yml'), settings.replace(`path: ${DATABASE}`, `$&\n    publish: ${publish}`));
      },
      run: () => measuredRun(root, ['run']),
      check,
    });
    const [wh, inPlace] = await bench.race('The four days of the reference warehouse', [
      publishing('wh', 'rename'),
      publishing('wh, in place', 'in_place'),
    ]);
    bench.target('times as long as in place', wh.seconds / inPlace.seconds, { atMost: 1.15 });
    bench.target('seconds', wh.seconds, { atMost: 5 });
  });
}

export function busyDay(bench: Bench): Promise<void> {
  const rows = bench.sized(5_000_000, 10_000);
  return withProject({}, async (folder) => {
    const [root, tenth] = [join(folder, 'whole'), join(folder, 'tenth')];
    const database = join(folder, DATABASE);
    const bare: Contender = {
      name: 'floor',
      prepare: () => remove(folder, DATABASE),
      run: () => {
        const job = firstBuildOf(root, (node) => rowsOnFirstDay(root, node));
        return measureFloor(root, { ...job, database, threads: 2, config: { memory_limit: MEMORY_LIMIT } });
      },
      check: async () => deepStrictEqual(await tableSizes(join(root, DATABASE)), await tableSizes(database)),
    };
    const [wh, floor, small] = await bench.race(`One reference day of ${rows} log lines, in ${MEMORY_LIMIT}`, [
      enlarged('wh', root, rows),
      bare,
      enlarged('wh, a tenth of them', tenth, rows / 10),
    ]);
    bench.target('times the floor', wh.seconds / floor.seconds, { atMost: 1.2 });
    bench.target('times a tenth of the rows', wh.seconds / small.seconds, { atMost: 12 });
  });
}

/** Repeats the lines of the first day's logs, damaged ones too. Each copy happens a millisecond after the last. */
function enlarged(name: string, root: string, rows: number): Contender {
  mkdirSync(root);
  copyReference(root);
  const settings = readFileSync(join(root, 'project.yml'), 'utf8');
  const limited = settings.replace(`path: ${DATABASE}`, `$&\n    memory_limit: ${MEMORY_LIMIT}`);
  ok(limited !== settings);
  writeFileSync(join(root, 'project.yml'), limited);

  const logs = new Map(globSync(LOGS, { cwd: root, absolute: true }).map((path) => [path, linesOf(path)]));
  const copies = Math.ceil(rows / [...logs.values()].flat().length);
  for (const [path, lines] of logs) {
    const text = `${lines.join('\n')}\n`;
    const later = (by: number): string =>
      text.replace(/(?<="(?:ct|timestamp)":)\d+/g, (time) => `${Number(time) + by}`);
    writeFileSync(path, '');
    for (let first = 0; first < copies; first += 1000)
      appendFileSync(
        path,
        Array.from({ length: Math.min(1000, copies - first) }, (_, at) => later(first + at)).join(''),
      );
  }
  const actions = [...logs].find(([path]) => path.includes('useractlog'))?.[1] ?? [];
  return {
    name,
    prepare: () => remove(root, 'target', DATABASE),
    run: () => measuredRun(root, ['run', '--date', DAY]),
    check: () => expectRows(join(root, DATABASE), 'nshop.useractlog', copies * actions.length),
  };
}

function rowsOnFirstDay(root: string, node: ManifestNode): string {
  const { materialized } = node.config;
  const rows = node.resource_type === 'source' ? `from ${readerOf(root, node)}` : defaultRows(node);
  if (materialized === 'snapshot')
    return `select *, date '${DAY}' as start_date, date '9999-12-31' as end_date, end_date as dt from (\n${rows}\n)`;
  const isDaily = materialized === 'incremental' || rows.includes(`/dt=${DAY}/`);
  return isDaily ? `select columns(name -> name <> 'dt'), date '${DAY}' as dt from (\n${rows}\n)` : rows;
}

/** DuckDB's own reader, told the columns and checking nothing more than it does by itself. */
function readerOf(root: string, { source_name, name, columns }: ManifestNode): string {
  const [path = ''] = globSync(`seeds/raw/${source_name}/${name}{.csv,/dt=${DAY}/*}`, { cwd: root });
  const typed = Object.values(columns).filter((column) => !column.name.includes('.'));
  const given = `'${path}', hive_partitioning = false, columns = {${typed.map((each) => `"${each.name}": '${each.data_type}'`).join(', ')}}`;
  if (path.endsWith('.jsonl')) return `read_json(${given}, format = 'newline_delimited')`;
  const layout = path.endsWith('.log') ? `header = false, delim = e'\\x01', quote = '', escape = ''` : 'header = true';
  return `read_csv(${given}, auto_detect = false, ${layout})`;
}

function linesOf(path: string): string[] {
  return readFileSync(path, 'utf8').split('\n').filter(Boolean);
}
