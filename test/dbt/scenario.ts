import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { parseDocument } from 'yaml';
import { repository, TestProject } from '../support/project.ts';

// test/fixtures/dbt/README.md describes the format.
const FOLDER = join(repository, 'test/fixtures/dbt');

interface Table {
  columns: string[];
  rows: unknown[][];
}

interface Observed {
  lines?: string[];
  results?: Record<string, string>;
  tables?: Record<string, Table>;
}

interface Step {
  name: string;
  copy?: string;
  remove?: string[];
  args: string[];
  env?: Record<string, string>;
  exit: number;
  expect: Observed;
}

interface Scenario {
  queries?: Record<string, string>;
  steps: Step[];
}

export const scenarioNames = readdirSync(FOLDER).filter((name) => existsSync(join(FOLDER, name, 'scenario.json')));

/** Takes the steps that dbt took, and expects after each what dbt had. */
export async function replay(name: string) {
  const folder = join(FOLDER, name);
  const { steps, queries = {} }: Scenario = JSON.parse(readFileSync(join(folder, 'scenario.json'), 'utf8'));
  const project = TestProject.copyOf(join(folder, 'project'));
  for (const step of steps) {
    if (step.copy) cpSync(join(folder, step.copy), project.root, { recursive: true });
    for (const path of [...(step.remove ?? []), 'target/run_results.json']) project.write({ [path]: null });
    switchOffSafeguards(project);
    project.env = { DBT_PROFILES_DIR: project.root, ...step.env };
    const [command = '', ...rest] = step.args;
    const { code, stdout, output } = await project.wh(command, ...rest);
    expect(code, `${step.name}\n${output}`).toBe(step.exit);

    const { lines, results, tables } = step.expect;
    const observed: Observed = {
      lines: lines && stdout.split('\n').filter((line) => line.trim() !== ''),
      results: results && readResults(project),
      tables: tables && (await readTables(project, Object.keys(tables), queries)),
    };
    expect(inOrder(observed), `${step.name}\n${output}`).toEqual(inOrder(step.expect));
  }
}

const SAFEGUARDS = [
  'test_before_publish',
  'match_null_keys',
  'refuse_duplicate_keys',
  'evolve_columns',
  'exact_seed_types',
  'strict_selectors',
  'guard_personal_data',
];

function switchOffSafeguards(project: TestProject) {
  const settings = parseDocument(project.read('dbt_project.yml'));
  for (const flag of SAFEGUARDS) settings.setIn(['flags', flag], false);
  project.write({ 'dbt_project.yml': String(settings) });
}

function readResults(project: TestProject) {
  const statuses: Record<string, string> = {};
  for (const { unique_id: id, status, failures } of JSON.parse(project.read('target/run_results.json')).results) {
    if (id.startsWith('operation.')) continue;
    const counted = id.startsWith('test.') && ['pass', 'warn', 'fail'].includes(status);
    statuses[id.replace(/(?<=^test\..*)\.[0-9a-f]{10}$/, '')] = counted ? `${status} ${failures}` : status;
  }
  return statuses;
}

/** In one query, with every value as DuckDB's own text. */
async function readTables(project: TestProject, names: string[], queries: Record<string, string>) {
  const selects = names.map((name) => {
    const sql = queries[name] ?? `select * from ${name}`;
    return `(select list(column_name || ' ' || column_type) from (describe ${sql})),
      (select list([*columns(*)]) from (select columns(*)::varchar from (${sql})))`;
  });
  const [found = []] = await project.values(
    `select ${selects.map((pair, index) => `row(${pair})::struct(columns varchar[], rows varchar[][]) as t${index}`).join(', ')}`,
  );
  return Object.fromEntries(names.map((name, index) => [name, found[index] as Table]));
}

function inOrder({ lines, results, tables = {} }: Observed) {
  const sorted = Object.entries(tables).map(([name, { columns, rows }]) => [
    name,
    { columns, rows: (rows ?? []).map((row) => JSON.stringify(row)).sort() },
  ]);
  return { lines: lines?.toSorted(), results, tables: Object.fromEntries(sorted) };
}
