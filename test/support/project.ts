import { spawn } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { runCommand } from '../../src/cli/main.ts';
import { afterEachFile } from './after-file.ts';

export const repository = fileURLToPath(new URL('../..', import.meta.url));

export type Files = Record<string, string | Uint8Array | null>;

export interface Result {
  code: number;
  stdout: string;
  stderr: string;
  /** Both streams, in the order written. */
  output: string;
}

const folders: string[] = [];
afterEachFile(() => {
  for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true });
});

/** It is deleted when the test file ends. */
export function temporaryFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'wh-test-')));
  folders.push(folder);
  return folder;
}

/** Calls the command line in this process. */
export async function wh(
  args: string[],
  { env = {}, signal = new AbortController().signal, onOutput = (_text: string) => {} } = {},
) {
  const result: Result = { code: 0, stdout: '', stderr: '', output: '' };
  const stream = (name: 'stdout' | 'stderr') => ({
    write(text: string) {
      result[name] += text;
      result.output += text;
      onOutput(text);
    },
  });
  result.code = await runCommand(args, {
    stdout: stream('stdout'),
    stderr: stream('stderr'),
    env: { ...process.env, ...env },
    signal,
  });
  return result;
}

export class TestProject {
  readonly root = temporaryFolder();
  env: Record<string, string> = {};
  /** Passed to every command, such as `['--target', 'spark']`. */
  flags: string[] = [];

  /** Without a project file among `files`, it gets a project.yml with only a name. */
  constructor(files: Files = {}) {
    const named = 'project.yml' in files || 'dbt_project.yml' in files;
    this.write(named ? files : { 'project.yml': 'name: shop\n', ...files });
  }

  /** A copy of a folder, or of some of its entries. */
  static copyOf(folder: string, entries = ['.']) {
    const project = new TestProject({ 'project.yml': null });
    for (const entry of entries) cpSync(join(folder, entry), project.path(entry), { recursive: true });
    return project;
  }

  path(...parts: string[]) {
    return join(this.root, ...parts);
  }

  /** Null deletes a file or a folder. */
  write(files: Files) {
    for (const [name, content] of Object.entries(files)) {
      if (content === null) {
        rmSync(this.path(name), { recursive: true, force: true });
      } else {
        mkdirSync(dirname(this.path(name)), { recursive: true });
        writeFileSync(this.path(name), content);
      }
    }
    return this;
  }

  read(name: string) {
    return readFileSync(this.path(name), 'utf8');
  }

  /** `call` is split at spaces, and each of `rest` is one argument. */
  wh(call: string, ...rest: string[]) {
    return wh(this.argv(call, rest), { env: this.env });
  }

  /** Like `wh`, and the command must succeed. */
  async ok(call: string, ...rest: string[]) {
    const result = await this.wh(call, ...rest);
    expect(result.code, result.output).toBe(0);
    return result;
  }

  /** The rows of a query, which may use `ref` and `source`. */
  async rows(sql: string): Promise<Record<string, unknown>[]> {
    const { stdout } = await this.ok('show --output json --limit -1 --quiet --inline', sql);
    return JSON.parse(stdout).show;
  }

  /** Like `rows`, each as a list of its values. */
  async values(sql: string) {
    return (await this.rows(sql)).map((row) => Object.values(row));
  }

  /** Starts the built command line as a process of its own, to be sent signals. */
  spawn(call: string, ...rest: string[]) {
    const child = spawn(process.execPath, [join(repository, 'bin/wh.cjs'), ...this.argv(call, rest)], {
      env: { ...process.env, ...this.env },
    });
    let output = '';
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding('utf8').on('data', (text) => (output += text));
    const ended = new Promise<{ code: number | null; output: string }>((resolve) =>
      child.on('close', (code) => resolve({ code, output })),
    );
    const printed = (pattern: RegExp) =>
      new Promise<void>((resolve, reject) => {
        const look = () => pattern.test(output) && resolve();
        for (const stream of [child.stdout, child.stderr]) stream.on('data', look);
        look();
        void ended.then(() => reject(new Error(`wh ended without printing ${pattern}:\n${output}`)));
      });
    return { child, ended, printed };
  }

  argv(call: string, rest: string[] = []) {
    return [...call.split(' '), ...rest, '--project-dir', this.root, ...this.flags];
  }
}
