import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { repository, TestProject, type Files, wh } from '../support/project.ts';

export const fixtures = join(repository, 'test/fixtures/hive');

export const recorded = (name: string) => JSON.parse(readFileSync(join(fixtures, name), 'utf8'));

/** A folder with a database for `wh hive`. In SQL, `${dir}` is that folder. */
export class HiveFolder extends TestProject {
  constructor(files: Files = {}) {
    super({ 'project.yml': null, ...files });
    this.env = { TZ: 'UTC', HOME: this.root, WH_DATABASE: this.path('hive.duckdb') };
  }

  hive(...args: string[]) {
    return wh(['hive', '-S', '--hivevar', `dir=${this.root}`, ...args], { env: this.env });
  }

  /** The lines that a script prints. It must succeed. */
  async lines(sql: string, ...flags: string[]) {
    const { code, stdout, stderr } = await this.hive(...flags, '-e', sql);
    expect(code, `${sql}\n${stderr}`).toBe(0);
    return stdout.split('\n').slice(0, -1);
  }

  /** What a script says as it fails. */
  async failure(sql: string, ...flags: string[]) {
    const { code, stderr } = await this.hive(...flags, '-e', sql);
    expect(code, sql).toBe(1);
    return stderr;
  }

  /** The lines of each of many scripts, from one call. */
  async each(scripts: string[]) {
    const lines = await this.lines(scripts.map((script) => `${script};\nselect '(end)';\n`).join(''));
    const results: string[][] = [[]];
    for (const line of lines) {
      if (line === '(end)') results.push([]);
      else results.at(-1)!.push(line);
    }
    return results.slice(0, -1);
  }
}
