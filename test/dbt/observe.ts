import { existsSync } from 'node:fs';
import { type Result, TestProject } from '../support/project.ts';

export interface Table {
  columns: string[];
  rows: unknown[][];
}

/** What to look at after a step. test/fixtures/dbt/README.md describes each. */
export interface Wanted {
  args: string[];
  lines?: boolean;
  results?: boolean;
  freshness?: boolean;
  stored?: boolean;
  tables?: string[];
  mentions?: string[];
  files?: string[];
}

export interface Observed {
  lines?: string[];
  results?: Record<string, string>;
  freshness?: Record<string, string>;
  stored?: Record<string, string>;
  tables?: Record<string, Table>;
  mentions?: string[];
  files?: string[];
}

export async function observe(project: TestProject, step: Wanted, ended: Result, queries: Record<string, string>) {
  const targetPath = step.args.includes('--target-path') ? step.args[step.args.indexOf('--target-path') + 1] : 'target';
  const observed: Observed = {
    lines: step.lines ? ended.stdout.split('\n').filter((line) => line.trim() !== '') : undefined,
    results: step.results ? readStatuses(project, `${targetPath}/run_results.json`) : undefined,
    freshness: step.freshness ? readStatuses(project, `${targetPath}/sources.json`) : undefined,
    stored: step.stored ? await readStored(project) : undefined,
    tables: step.tables && (await readTables(project, step.tables, queries)),
    mentions: step.mentions?.filter((word) => ended.output.includes(word)),
    files: step.files?.filter((path) => existsSync(project.path(path))),
  };
  return inOrder(observed);
}

function readStatuses(project: TestProject, path: string) {
  const statuses: [string, string][] = [];
  for (const { unique_id: id, status, failures } of JSON.parse(project.read(path)).results) {
    if (id.startsWith('operation.')) continue;
    const counted = id.startsWith('test.') && ['pass', 'warn', 'fail'].includes(status);
    statuses.push([id.replace(/(?<=^test\..*)\.[0-9a-f]{10}$/, ''), counted ? `${status} ${failures}` : status]);
  }
  return Object.fromEntries(statuses.sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Through a project of its own, since the step's may be the one that is faulty. */
async function readStored(project: TestProject) {
  const reader = new TestProject();
  reader.flags = ['--database', project.path('warehouse.duckdb')];
  const relations = await reader.values(
    `select table_schema, table_name, table_type = 'VIEW' from information_schema.tables order by all`,
  );
  const selects = relations.map(
    ([schema, name, isView]) =>
      `select '${String(schema)}.${String(name)}', ${isView ? "'view'" : `count(*) || ' rows' from "${String(schema)}"."${String(name)}"`}`,
  );
  return selects.length === 0
    ? {}
    : Object.fromEntries(await reader.values(`${selects.join(' union all ')} order by 1`));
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

export function inOrder(observed: Observed): Observed {
  const byText = (a: unknown, b: unknown) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1);
  const tables = Object.entries(observed.tables ?? {}).map(([name, { columns, rows }]) => [
    name,
    { columns, rows: (rows ?? []).toSorted(byText) },
  ]);
  return { ...observed, lines: observed.lines?.toSorted(), tables: observed.tables && Object.fromEntries(tables) };
}
