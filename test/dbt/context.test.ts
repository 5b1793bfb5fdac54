import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repository, type Result, TestProject } from '../support/project.ts';
import { KNOWN_DIFFERENCES } from './context-differences.ts';
import { RECORDING_DBT, runDbt } from './real-dbt.ts';

// The project's macros print what templates can reach. recorded.json has what dbt-core 1.11.7 with dbt-duckdb 1.11.0 printed.
const FOLDER = join(repository, 'test/fixtures/dbt-context');
const RECORDED = join(FOLDER, 'recorded.json');
const CALL = ['build', '--quiet', '--exclude', 'scored'];

/** What differs from run to run. */
const UNSTEADY = /\.(created_at|started_at|completed_at|execution_time)$/;

function newProject() {
  const project = TestProject.copyOf(join(FOLDER, 'project'));
  project.env = { DBT_PROFILES_DIR: project.root, DBT_USE_COLORS: 'false' };
  return project;
}

function factsOf({ root }: TestProject, { stdout }: Result) {
  const lines = [...stdout.replaceAll(root, 'ROOT').matchAll(/^FACT (\S+) (.*)$/gm)];
  const facts = lines.flatMap(([, name = '', json = '']) => {
    const value = JSON.parse(json, (key, item) => (UNSTEADY.test(`.${key}`) ? typeof item : item));
    if (name !== 'graph') return [[name, value]];
    return Object.values<object>(value).flatMap((section) =>
      Object.entries(section).map(([id, node]) => [`graph.${id}`, node]),
    );
  });
  return Object.fromEntries(facts.sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Each value that isn't a mapping, by its path. */
function leaves(value: unknown, path: string): [string, string][] {
  const isMapping =
    typeof value === 'object' && value !== null && !Array.isArray(value) && Object.keys(value).length > 0;
  if (isMapping) return Object.entries(value).flatMap(([key, item]) => leaves(item, path ? `${path}.${key}` : key));
  const sorted = (_: string, item: unknown) =>
    item?.constructor === Object ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item;
  return [[path, JSON.stringify(value, sorted)]];
}

test.runIf(RECORDING_DBT)('the context is recorded from dbt', () => {
  const project = newProject();
  const ended = runDbt(project, CALL);
  const facts = factsOf(project, ended);
  expect(facts, ended.output).toHaveProperty(['end.schemas']);
  const lines = Object.entries(facts).map(([name, value]) => `${JSON.stringify(name)}: ${JSON.stringify(value)}`);
  writeFileSync(RECORDED, `{\n${lines.join(',\n')}\n}\n`);
});

test('templates reach what they reach in dbt, but for the known differences', async () => {
  const project = newProject();
  const ended = await project.wh(CALL.join(' '));
  const found = new Map(leaves(factsOf(project, ended), ''));
  const recorded = new Map(leaves(JSON.parse(readFileSync(RECORDED, 'utf8')), ''));
  expect(found.has('end.schemas'), ended.stderr).toBe(true);

  // wh has macros and names of its own besides dbt's.
  const paths = new Set([...recorded.keys(), ...[...found.keys()].filter((path) => !path.startsWith('context.has.'))]);
  const differing = [...paths].filter((path) => found.get(path) !== recorded.get(path));
  const unknown = differing.filter((path) => !KNOWN_DIFFERENCES.some(([, pattern]) => pattern.test(path)));
  expect(unknown.map((path) => `${path}: dbt ${recorded.get(path)}, wh ${found.get(path)}`)).toEqual([]);
  const outdated = KNOWN_DIFFERENCES.filter(([, pattern]) => !differing.some((path) => pattern.test(path)));
  expect(outdated).toEqual([]);
});
