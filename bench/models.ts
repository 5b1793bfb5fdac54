// The cases on the dbt project that make-project.mjs writes. wh and dbt each get a copy of their own.
import { deepStrictEqual, equal, match, ok } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import type { Bench, Contender } from './bench.ts';
import { query, tableSizes } from './database.ts';
import { firstBuildOf, measureFloor, readManifest } from './floor.ts';
import { measure, remove, REPOSITORY, WH, withProject } from './measured-run.ts';

const DATABASE = 'bench.duckdb';
const SEEDS = 4;
/** As in the project's profile. */
const THREADS = 4;

/** A copy of the project, and the tool that works in it. */
export class Generated {
  readonly root: string;
  readonly models: number;
  /** A table that nothing reads. */
  readonly leaf: { readonly name: string; readonly path: string };
  private readonly tool: readonly string[];
  private readonly leafText: string;
  private edits = 0;

  constructor(root: string, models: number, tool: readonly string[] = WH) {
    const args = [join(REPOSITORY, 'bench/make-project.mjs'), '--models', String(models), '--out', root];
    const made = JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }));
    this.root = root;
    this.models = models;
    this.tool = tool;
    this.leaf = { name: made.one_model, path: made.one_model_path };
    this.leafText = readFileSync(join(root, this.leaf.path), 'utf8');
  }

  parseCold(): Omit<Contender, 'name'> {
    return { ...this.cold('parse'), check: () => equal(readManifest(this.root).length, 2 * this.models + SEEDS) };
  }

  parseEdited(): Omit<Contender, 'name'> {
    const leafCode = (): string => readManifest(this.root).find(({ name }) => name === this.leaf.name)?.raw_code ?? '';
    return { ...this.edited('parse'), check: () => ok(leafCode().includes(`${this.edits} as edit`)) };
  }

  compileCold(): Omit<Contender, 'name'> {
    const compiled = (): string[] => globSync('target/compiled/**/*.sql', { cwd: this.root });
    return { ...this.cold('compile'), check: () => equal(compiled().length, 2 * this.models) };
  }

  checkCold(): Omit<Contender, 'name'> {
    const check: Contender['check'] = ({ output }) =>
      match(output.replaceAll(',', ''), new RegExp(`\\b${this.models} models.*no errors`));
    return { ...this.cold('check'), check };
  }

  checkEdited(): Omit<Contender, 'name'> {
    return {
      ...this.edited('check', '--debug'),
      check: ({ output }) => match(output, /checked anew: [1-9][^]*no errors/),
    };
  }

  buildCold(): Omit<Contender, 'name'> {
    const check = (): void => {
      const { results } = JSON.parse(readFileSync(join(this.root, 'target/run_results.json'), 'utf8'));
      const done = results.filter(({ status }: { status: string }) => status === 'success' || status === 'pass');
      equal(done.length, 2 * this.models + SEEDS);
    };
    return { ...this.cold('build'), check };
  }

  runEdited(): Omit<Contender, 'name'> {
    const stored = (): Promise<string[][]> =>
      query(this.database, `select distinct edit from main_marts.${this.leaf.name}`);
    return {
      ...this.edited('run', '--select', this.leaf.name),
      check: async () => deepStrictEqual(await stored(), [[String(this.edits)]]),
    };
  }

  get database(): string {
    return join(this.root, DATABASE);
  }

  private cold(command: string): Pick<Contender, 'prepare' | 'run'> {
    return {
      prepare: () => remove(this.root, 'target', DATABASE),
      run: () => measure(this.root, [...this.tool, command]),
    };
  }

  private edited(...args: string[]): Pick<Contender, 'prepare' | 'run'> {
    return {
      prepare: () =>
        writeFileSync(join(this.root, this.leaf.path), `select *, ${++this.edits} as edit from (\n${this.leafText}\n)`),
      run: () => measure(this.root, [...this.tool, ...args]),
    };
  }
}

export function withGenerated(models: number, use: (project: Generated) => Promise<void>): Promise<void> {
  return withProject({}, (root) => use(new Generated(root, models)));
}

type Work = (project: Generated) => Omit<Contender, 'name'>;
type Entrants = (work: Work) => readonly [Contender, Contender | undefined];

function withBoth(
  bench: Bench,
  models: number,
  use: (entrants: Entrants, own: Generated, peer: Generated | undefined) => Promise<void>,
): Promise<void> {
  return withProject({}, (root) => {
    const own = new Generated(join(root, 'wh'), models);
    const peer = bench.settings.peer && new Generated(join(root, 'dbt'), models, bench.settings.peer);
    return use((work) => [{ name: 'wh', ...work(own) }, peer && bench.peer(() => work(peer))], own, peer);
  });
}

export function compile(bench: Bench): Promise<void> {
  return withBoth(bench, bench.sized(1000), async (entrants, { models }) => {
    const [wh, dbt] = await bench.race(
      `Compile ${models} models, cold`,
      entrants((project) => project.compileCold()),
    );
    bench.timesAsFast(wh, dbt, 40);
  });
}

export function parse(bench: Bench): Promise<void> {
  return withBoth(bench, bench.sized(10_000), async (entrants, { models }) => {
    const [wh, dbt] = await bench.race(
      `Parse ${models} models, cold`,
      entrants((project) => project.parseCold()),
    );
    bench.timesAsFast(wh, dbt, 45);
    bench.target("share of dbt's memory", dbt && wh.peakMegabytes / dbt.peakMegabytes, { atMost: 0.5 });
    const [whAgain, dbtAgain] = await bench.race(
      `Parse ${models} models after one edit`,
      entrants((project) => project.parseEdited()),
    );
    bench.timesAsFast(whAgain, dbtAgain, 40);
  });
}

export function build(bench: Bench): Promise<void> {
  return withBoth(bench, bench.sized(1000), async (entrants, own, peer) => {
    const [whBuild, dbtBuild] = entrants((project) => project.buildCold());
    const database = join(own.root, '..', DATABASE);
    const bare: Contender = {
      name: 'floor',
      prepare: () => remove(database, '.'),
      run: () => measureFloor(own.root, { database, threads: THREADS, ...firstBuildOf(own.root) }),
      check: async () => deepStrictEqual(await tableSizes(database), await tableSizes(own.database)),
    };
    const [wh, floor, dbt] = await bench.race(`Build ${own.models} models and their tests`, [whBuild, bare, dbtBuild]);
    if (peer) deepStrictEqual(await tableSizes(own.database), await tableSizes(peer.database));
    bench.timesAsFast(wh, dbt, 9);
    bench.target('times the floor', wh.seconds / floor.seconds, { atMost: 1.15 });

    const [whOne, dbtOne] = await bench.race(
      `Run one model of ${own.models} after an edit`,
      entrants((project) => project.runEdited()),
    );
    bench.timesAsFast(whOne, dbtOne, 20);
  });
}

export function check(bench: Bench): Promise<void> {
  return withGenerated(bench.sized(1000), async (project) => {
    const { models } = project;
    const [cold] = await bench.race(`Check ${models} models, cold`, [{ name: 'wh', ...project.checkCold() }]);
    bench.target('seconds', cold.seconds, { atMost: 4 });
    const [edited] = await bench.race(`Check ${models} models after an edit`, [
      { name: 'wh', ...project.checkEdited() },
    ]);
    bench.target('seconds', edited.seconds, { atMost: 1 });
  });
}
