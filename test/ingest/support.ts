import { expect } from 'vitest';
import { TestProject, type Files } from '../support/project.ts';

export const DAYS = 'name: shop\ntimezone: Asia/Shanghai\nstart_date: 2022-06-08\nend_date: 2022-06-09\n';

export type Settings = Record<string, unknown>;

/** `{ id: 'int' }` as the `columns` of a source. */
export function typed(types: Record<string, string>) {
  return Object.entries(types).map(([name, data_type]) => ({ name, data_type }));
}

/** A project whose only source, `raw`, has these tables. */
export function sources(tables: Record<string, Settings>, files: Files = {}, shared: Settings = {}) {
  return new TestProject({ 'project.yml': DAYS, ...sourcesFile(tables, shared), ...files });
}

export function sourcesFile(tables: Record<string, Settings>, shared: Settings = {}) {
  const listed = Object.entries(tables).map(([name, settings]) => ({ name, ...settings }));
  return { 'models/sources.yml': JSON.stringify({ sources: [{ name: 'raw', ...shared, tables: listed }] }, null, 1) };
}

export function table(name: string) {
  return `{{ source('raw', '${name}') }}`;
}

/** Every value as the database prints it, so that no digit is lost on the way. */
export function texts(project: TestProject, from: string) {
  return project.values(`select cast(columns(*) as varchar) from ${from} order by all`);
}

export async function types(project: TestProject, from: string) {
  return Object.fromEntries(
    await project.values(`select column_name, column_type from (describe select * from ${from})`),
  );
}

export interface Case extends Settings {
  /** The file's name, `data.csv` by default. */
  file?: string;
  content: string | Uint8Array;
}

/** One project with a table for each case, named as the case is, since starting a run costs more than a table does. */
export function projectOf(cases: Record<string, Case>) {
  const tables: Record<string, Settings> = {};
  const files: Files = {};
  for (const [name, { file = 'data.csv', content, ...settings }] of Object.entries(cases)) {
    tables[name] = { path: `in/${name}/${file}`, ...settings };
    files[`in/${name}/${file}`] = content;
  }
  return sources(tables, files);
}

/** The output of a run in which loading the file fails. */
export async function refusal(one: Case) {
  const { code, output } = await projectOf({ t: one }).wh('run');
  expect(code, output).toBe(1);
  expect(output).not.toMatch(/\n\s+at .*\.ts:/);
  return output;
}
