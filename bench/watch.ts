import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Bench } from './bench.ts';
import { measuredRun, WH } from './measured-run.ts';
import { withGenerated } from './models.ts';

const IDLE_EDITS = 7;
/** Longer than `wh watch` holds the warehouse, and than closing it takes. */
const IDLE_MS = 4000;
/** Nobody saves twice in less, and the watcher would take it for one save. */
const BETWEEN_EDITS_MS = 60;

interface WatchFigures {
  /** From the write of the file to the end of the report, while editing continues. */
  readonly medianMs: number;
  readonly p95Ms: number;
  /** The same after the warehouse was let go. */
  readonly idleMedianMs: number;
  /** Resident memory after each tenth of the edits. */
  readonly megabytes: readonly number[];
}

interface WatchEvent {
  readonly event: string;
  readonly ok?: boolean;
  readonly sample?: readonly Record<string, string>[];
}

export function watch(bench: Bench): Promise<void> {
  const edits = bench.sized(1000);
  return withGenerated(bench.sized(1000), async ({ root, leaf, models }) => {
    await measuredRun(root, ['build']);
    const { medianMs, p95Ms, idleMedianMs, megabytes } = await timeEdits(root, leaf.path, edits);
    console.log(`\nFrom save to result, ${edits} edits of one model of ${models}`);
    bench.note(`95 in 100 took at most ${p95Ms} ms. MB after each tenth of the edits: ${megabytes.join(' ')}`);
    bench.target('median milliseconds while editing', medianMs, { atMost: 150 });
    bench.target('median milliseconds after a pause', idleMedianMs, { atMost: 500 });
  });
}

/** Edits `leaf`, the path in the project at `root` of a model that is rebuilt whole and that nothing reads. */
async function timeEdits(root: string, leaf: string, edits: number): Promise<WatchFigures> {
  const file = join(root, leaf);
  const original = readFileSync(file, 'utf8');
  const child = spawn(WH[0], [WH[1], 'watch', '--log-format', 'json'], {
    cwd: root,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const ended = once(child, 'close');
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();

  const round = async (): Promise<WatchEvent[]> => {
    const events: WatchEvent[] = [];
    while (events.at(-1)?.event !== 'watching') {
      const line = await lines.next();
      if (line.done) throw new Error('wh watch ended.');
      events.push(JSON.parse(line.value));
    }
    if (!events.at(-1)?.ok) throw new Error(`A build failed: ${JSON.stringify(events.slice(-10))}`);
    return events;
  };
  let serial = 0;
  // A time counts only if the rows that were shown have the edit in them.
  const edit = async (pause: number): Promise<number> => {
    await sleep(pause);
    const start = performance.now();
    writeFileSync(file, `select *, ${++serial} as edit from (\n${original}\n) as edited\n`);
    while (!(await round()).some(({ sample }) => sample?.[0]?.['edit'] === String(serial)));
    return performance.now() - start;
  };

  try {
    await round();
    const [busy, idle, megabytes]: [number[], number[], number[]] = [[], [], []];
    while (busy.length < edits) {
      busy.push(await edit(BETWEEN_EDITS_MS));
      if (busy.length % Math.ceil(edits / 10) === 0) megabytes.push(residentMegabytes(child.pid));
    }
    while (idle.length < IDLE_EDITS) idle.push(await edit(IDLE_MS));
    return { medianMs: quantile(busy, 0.5), p95Ms: quantile(busy, 0.95), idleMedianMs: quantile(idle, 0.5), megabytes };
  } finally {
    child.kill('SIGINT');
    await ended;
    writeFileSync(file, original);
  }
}

function quantile(values: readonly number[], share: number): number {
  return Math.round(values.toSorted((a, b) => a - b)[Math.floor(values.length * share)] ?? NaN);
}

function residentMegabytes(pid: number | undefined): number {
  return Math.round(Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)], { encoding: 'utf8' })) / 1024);
}
