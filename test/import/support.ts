import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { TestProject, wh, type Files } from '../support/project.ts';

const env = { TZ: 'UTC' };

/** A folder of scripts and their data. */
export function folderOf(files: Files) {
  return new TestProject({ ...files, 'project.yml': null });
}

export async function importHive(...args: string[]) {
  const project = folderOf({});
  project.env = env;
  return { project, ...(await wh(['import', 'hive', ...args, '--out', project.root], { env })) };
}

/** A warehouse that `wh hive` reads or writes. */
export class Tables {
  constructor(
    readonly file: string,
    readonly root = '/',
  ) {}

  async hive(...args: string[]) {
    const result = await wh(['hive', '-S', '--database', this.file, '--root', this.root, ...args], { env });
    expect(result.code, result.output).toBe(0);
    return result.stdout;
  }

  /** Of each table, its columns with their types, and then its sorted rows. */
  async contents(names: string[]) {
    const script = names.map((name) => `describe ${name}; select '--'; select * from ${name}; select '--';`);
    const parts = (await this.hive('-e', script.join(''))).split('--\n');
    const columns = (described: string) =>
      described
        .split(/\n\s*\n/)[0]
        .trim()
        .split('\n')
        .map((line) => line.split(/\s+/, 2).join(' '));
    return Object.fromEntries(
      names.map((name, at) => [name, [columns(parts[2 * at]), parts[2 * at + 1].split('\n').sort()]]),
    );
  }
}

const RECORDER = `#!/bin/bash
case " $* " in *" -e "*|*" -f "*) ;; *) set -- "$@" -e "$(cat)" ;; esac
printf '%s\\0' "$@" $'\\1' >> "$CALLS"
`;

/** Runs the lines in real bash, with a client that only notes its arguments, and then gives those to `wh hive`. */
export async function runScripts(lines: string[], variables: Record<string, string>, root?: string) {
  const tools = folderOf({ hive: RECORDER, beeline: RECORDER, 'spark-sql': RECORDER });
  for (const name of ['hive', 'beeline', 'spark-sql']) chmodSync(tools.path(name), 0o755);
  const path = `${tools.root}:${process.env.PATH}`;
  execFileSync('bash', ['-ec', lines.join('\n')], {
    env: { ...env, ...variables, PATH: path, CALLS: tools.path('calls') },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const tables = new Tables(tools.path('hive.duckdb'), root);
  for (const call of readFileSync(tools.path('calls'), 'utf8').split('\x01\0').slice(0, -1))
    await tables.hive(
      ...call
        .replaceAll(/-[un]\0[^\0]*\0|--silent=true\0/g, '')
        .split('\0')
        .slice(0, -1),
    );
  return tables;
}

export function tablesOf(project: TestProject) {
  return new Tables(join(project.root, 'warehouse.duckdb'));
}

/** The last day comes before those between, and the second is built twice. */
export async function buildOutOfOrder(project: TestProject, days: string[]) {
  for (const day of [days[0], days.at(-1)!, days[1], days[1]]) await project.ok(`run --date ${day}`);
  await project.ok('run');
}
