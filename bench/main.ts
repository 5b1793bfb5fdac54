import { cpus, loadavg, totalmem } from 'node:os';
import { version } from '@duckdb/node-api';
import { Argument, InvalidArgumentError, program } from 'commander';
import { Bench, type Case } from './bench.ts';
import { backfill, nothingToDo, rerun, restate } from './days.ts';
import { editor } from './editor.ts';
import { erase } from './erase.ts';
import { mysql, postgres } from './extract.ts';
import { chain, moreModels } from './growth.ts';
import { hiveNights, hiveQueries } from './hive.ts';
import { largeFile } from './large-day.ts';
import { build, check, compile, parse } from './models.ts';
import { largeWarehouse } from './publishing.ts';
import { busyDay, fourDays } from './reference.ts';
import { snapshot } from './snapshot.ts';
import { help } from './start-up.ts';
import { watch } from './watch.ts';

const CASES: Readonly<Record<string, Case>> = {
  help,
  compile,
  parse,
  build,
  check,
  watch,
  editor,
  'nothing-to-do': nothingToDo,
  'four-days': fourDays,
  'busy-day': busyDay,
  snapshot,
  backfill,
  rerun,
  restate,
  'more-models': moreModels,
  chain,
  'large-file': largeFile,
  'large-warehouse': largeWarehouse,
  erase,
  mysql,
  postgres,
  'hive-nights': hiveNights,
  'hive-queries': hiveQueries,
};

function positive(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError('It must be a number above 0.');
  return Number(text);
}

program
  .name('npm run bench --')
  .description('Times whole processes, checks what they made, and says which targets are met.')
  .addArgument(new Argument('[cases...]', 'all of them, unless named').choices(Object.keys(CASES)))
  .option('--peer <command>', 'starts dbt with dbt-duckdb, to be timed beside wh')
  .option('--repeats <n>', 'samples of each figure', positive, 5)
  .option('--peer-repeats <n>', "samples of each of the peer's figures", positive, 1)
  .option('--scale <factor>', 'multiplies the models, rows and days; targets are meant for 1', positive, 1)
  .parse();

const options = program.opts<{ peer?: string; repeats: number; peerRepeats: number; scale: number }>();
const peer = options.peer === undefined ? undefined : ['sh', '-c', `exec ${options.peer} "$@"`, 'dbt'];
const bench = new Bench({ ...options, peer });

console.log(`Node ${process.version}, DuckDB ${version()}`);
console.log(`${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB`);
for (const name of program.args.length > 0 ? program.args : Object.keys(CASES)) {
  try {
    await CASES[name]?.(bench);
    bench.note(`Load average: ${loadavg()[0]?.toFixed(1)}`);
  } catch (error) {
    console.error(`\n${name} gave no figure:`, error);
    process.exitCode = 1;
  }
}
