import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

/** npm runs a script in the package's own folder. */
export const REPOSITORY = process.cwd();
export const WH = [process.execPath, resolve(REPOSITORY, 'bin/wh.cjs')] as const;

export interface Measured {
  readonly seconds: number;
  /** On a busy machine this says more than the clock does. */
  readonly cpuSeconds: number;
  readonly peakMegabytes: number;
  readonly output: string;
}

/** Runs a whole process under GNU time. Its output goes to a file, so that no reader competes with it. */
export function measure(cwd: string, command: readonly string[]): Promise<Measured> {
  return withProject({}, async (folder) => {
    const [usagePath, outputPath] = [join(folder, 'usage'), join(folder, 'output')];
    const file = openSync(outputPath, 'w');
    const start = performance.now();
    const child = spawn('time', ['-f', '%U %S %M', '-o', usagePath, ...command], {
      cwd,
      env: { ...process.env, DO_NOT_TRACK: '1' },
      stdio: ['ignore', file, file],
    });
    const [code] = await once(child, 'exit').finally(() => closeSync(file));
    const seconds = (performance.now() - start) / 1000;
    const output = readFileSync(outputPath, 'utf8');
    if (code !== 0) throw new Error(`${command.join(' ')} failed:\n${output.slice(-2000)}`);
    const [user = NaN, system = NaN, kilobytes = NaN] = readFileSync(usagePath, 'utf8').split(' ').map(Number);
    return { seconds, cpuSeconds: user + system, peakMegabytes: kilobytes / 1024, output };
  });
}

export function measuredRun(root: string, args: readonly string[]): Promise<Measured> {
  return measure(root, [...WH, ...args]);
}

export async function withProject<T>(files: Record<string, string>, use: (root: string) => Promise<T>): Promise<T> {
  const root = mkdtempSync(join(tmpdir(), 'wh-bench-'));
  try {
    writeFiles(root, files);
    return await use(root);
  } finally {
    remove(root, '.');
  }
}

export function writeFiles(root: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
}

export function remove(root: string, ...names: string[]): void {
  for (const name of names) rmSync(join(root, name), { recursive: true, force: true });
}
