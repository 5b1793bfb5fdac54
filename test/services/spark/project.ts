import { randomBytes } from 'node:crypto';
import { expect } from 'vitest';
import { type Files, TestProject } from '../../support/project.ts';
import type { Spark } from './server.ts';

export type GetSpark = () => Spark;

/** A project whose default target is a database of its own on Spark. Its target `duck` is there to compare with. */
export class SparkProject extends TestProject {
  readonly schema = `t${randomBytes(4).toString('hex')}`;
  readonly #spark: Spark;

  constructor(spark: Spark, files: Files, settings: object = {}, target: object = {}) {
    super(files);
    this.#spark = spark;
    this.configure(settings, target);
  }

  configure(settings: object, target: object = {}) {
    const targets = {
      spark: { type: 'spark', port: this.#spark.port, schema: this.schema, ...target },
      duck: { type: 'duckdb' },
    };
    const days = { timezone: 'Asia/Shanghai', start_date: '2022-06-08', end_date: '2022-06-10' };
    return this.write({
      'project.yml': JSON.stringify({ name: 'shop', ...days, ...settings, target: 'spark', targets }),
    });
  }

  async onBoth(call: string) {
    await this.ok(`${call} --target duck`);
    return this.ok(call);
  }

  /** The rows with every digit, in a fixed order of rows and columns. */
  async exactRows(sql: string, target = 'spark') {
    const { stdout } = await this.ok(`show --target ${target} --output json --limit -1 --quiet --inline`, sql);
    return canonicalRows(parseExactly(stdout).show);
  }

  /** The relations, written as in a model, have the same rows on both engines, and have some. */
  async expectSame(...relations: string[]) {
    for (const relation of relations) {
      const sql = `select * from {{ ${relation} }}`;
      const expected = await this.exactRows(sql, 'duck');
      expect(expected, relation).not.toEqual([]);
      expect(await this.exactRows(sql), relation).toEqual(expected);
    }
  }

  async expectNoWorkLeft() {
    for (const schema of [this.schema, `_wh_${this.schema}`]) {
      expect(await this.values(`show tables in ${schema} like 'wh_work_*|lock_*'`)).toEqual([]);
    }
  }
}

/** JSON whose numbers stay text, after `mark`. */
export function parseExactly(json: string, mark = '#') {
  return JSON.parse(
    json.replace(/"(?:[^"\\]|\\.)*"|(-?\d[\d.eE+-]*)/g, (token, number) => (number ? `"${mark}${number}"` : token)),
  );
}

export function canonicalRows(rows: readonly object[]) {
  return rows.map((row) => JSON.stringify(Object.entries(row).toSorted(([a], [b]) => a.localeCompare(b)))).toSorted();
}

export function source(table: string, settings: object) {
  return JSON.stringify({ sources: [{ name: 'raw', tables: [{ name: table, ...settings }] }] });
}
