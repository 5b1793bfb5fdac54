import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const BIN = fileURLToPath(new URL('../bin/wh.cjs', import.meta.url));
const REPORT_USAGE = `data:text/javascript,process.on('exit', () => console.error(JSON.stringify(process.resourceUsage())))`;

export interface Measured {
  readonly seconds: number;
  /** Of wh's process alone. On a busy machine it says more than the clock does. */
  readonly cpuSeconds: number;
  readonly peakMegabytes: number;
  readonly stdout: string;
}

/** Runs the built command line in a process of its own, start-up included. */
export async function measuredRun(root: string, args: readonly string[]): Promise<Measured> {
  const start = performance.now();
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ['--import', REPORT_USAGE, BIN, ...args], {
    cwd: root,
  });
  const usage: NodeJS.ResourceUsage = JSON.parse(stderr.slice(stderr.lastIndexOf('{')));
  return {
    seconds: Math.round(performance.now() - start) / 1000,
    cpuSeconds: Math.round((usage.userCPUTime + usage.systemCPUTime) / 1000) / 1000,
    peakMegabytes: Math.round(usage.maxRSS / 1024),
    stdout,
  };
}

/** A figure counts only if all the rows arrived. */
export async function expectRows(root: string, from: string, expected: number): Promise<void> {
  const { stdout } = await measuredRun(root, [
    'show',
    '--quiet',
    '--output',
    'json',
    '--inline',
    `select count(*) as n from ${from}`,
  ]);
  const found: unknown = JSON.parse(stdout).show[0].n;
  if (found !== expected) throw new Error(`Expected ${expected} rows, but found ${String(found)}.`);
}

export async function withProject<T>(files: Record<string, string>, use: (root: string) => Promise<T>): Promise<T> {
  const root = mkdtempSync(join(tmpdir(), 'wh-bench-'));
  try {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), text);
    }
    return await use(root);
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
