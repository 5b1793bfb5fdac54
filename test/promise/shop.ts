import { DAILY } from '../support/days.ts';
import { type Files, TestProject } from '../support/project.ts';

export const daily = (select: string, settings = '') => `{{ config(${DAILY}${settings}) }} ${select}`;
export const whole = (select: string) => `{{ config(materialized='table') }} ${select}`;
export const ORDERS = "{{ source('s', 'orders') }}";
export const TODAY = "dt = '{{ run_date }}'";
export const DATED_ORDERS = { orders: 'in/{{ run_date }}.csv' };

/** March 2024. */
export const day = (number: number) => `2024-03-${String(number).padStart(2, '0')}`;
export const csv = (...lines: string[]) => `${lines.join('\n')}\n`;

/** A project whose days start on 1 March, with sources `s.NAME` given by their path or by all their settings. */
export class Shop extends TestProject {
  private readonly more: string;

  constructor(lastDay: number, sources: Record<string, string | object>, files: Files = {}, more = '') {
    super(files);
    this.more = more;
    this.until(lastDay).sources(sources);
  }

  until(lastDay: number) {
    return this.write({ 'project.yml': `name: p\nstart_date: ${day(1)}\nend_date: ${day(lastDay)}\n${this.more}` });
  }

  sources(sources: Record<string, string | object>) {
    const tables = Object.entries(sources).map(([name, how]) => ({
      name,
      ...(typeof how === 'string' ? { path: how } : how),
    }));
    return this.write({
      'models/sources.yml': tables.length > 0 ? JSON.stringify({ sources: [{ name: 's', tables }] }) : null,
    });
  }

  /** Each row as text, in order. `@name` is a model. */
  async ask(sql: string) {
    const rows = await this.values(sql.replaceAll(/@(\w+)/g, "{{ ref('$1') }}"));
    return rows.map((row) => row.map(String).join(','));
  }

  /** One night after another, each with the files that it brings. */
  async nights(...nights: Files[]) {
    for (const [index, files] of nights.entries())
      await this.until(index + 1)
        .write(files)
        .ok('run');
    return this;
  }

  /** The days of a model that a plain run would build, by their numbers. */
  async due(name: string, call = 'run') {
    const { stdout } = await this.ok(`${call} --dry-run --log-format json --quiet`);
    const steps = stdout
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
    return steps
      .filter((step) => step.name === name && step.action === 'build')
      .map((step) => Number(step.day?.slice(-2)));
  }
}
