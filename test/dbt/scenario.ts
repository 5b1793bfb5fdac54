import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { parseDocument } from 'yaml';
import { repository, TestProject } from '../support/project.ts';
import { inOrder, observe, type Observed, type Wanted } from './observe.ts';
import { readableJson, runDbt } from './real-dbt.ts';

// test/fixtures/dbt/README.md describes the format.
const FOLDER = join(repository, 'test/fixtures/dbt');

interface Step extends Wanted {
  name: string;
  copy?: string;
  remove?: string[];
  env?: Record<string, string>;
  exit: number;
  expect: Observed;
}

interface Scenario {
  queries?: Record<string, string>;
  steps: Step[];
}

/** What wh has at a step in place of what dbt had. All that isn't stated is as in dbt. */
export type Difference = Pick<Observed, 'results' | 'freshness' | 'tables'> & { exit?: number };

export const scenarioNames = readdirSync(FOLDER).filter((name) => existsSync(join(FOLDER, name, 'scenario.json')));

export function readScenario(name: string): Scenario {
  return JSON.parse(readFileSync(join(FOLDER, name, 'scenario.json'), 'utf8'));
}

function prepare(project: TestProject, name: string, step: Step) {
  if (step.copy) cpSync(join(FOLDER, name, step.copy), project.root, { recursive: true });
  for (const path of [...(step.remove ?? []), 'target/run_results.json', 'target/sources.json'])
    project.write({ [path]: null });
  project.env = { DBT_PROFILES_DIR: project.root, ...step.env };
}

/** Takes the steps with a real dbt, and writes what it had into the scenario. */
export async function record(name: string) {
  const scenario = readScenario(name);
  const project = TestProject.copyOf(join(FOLDER, name, 'project'));
  for (const step of scenario.steps) {
    prepare(project, name, step);
    const ended = runDbt(project, step.args);
    expect(ended.code, `${step.name}\n${ended.output}`).toBe(step.exit);
    step.expect = await observe(project, step, ended, scenario.queries ?? {});
    expect(step.expect.mentions, `${step.name}\n${ended.output}`).toEqual(step.mentions);
  }
  writeFileSync(join(FOLDER, name, 'scenario.json'), `${readableJson(scenario)}\n`);
}

interface Replay {
  /** Those to set to false. */
  flags: string[];
  /** By the name of the step. */
  differences?: Record<string, Difference>;
}

/** Takes the steps that dbt took, and expects after each what dbt had. */
export async function replay(name: string, { flags, differences = {} }: Replay) {
  const { steps, queries = {} } = readScenario(name);
  const project = TestProject.copyOf(join(FOLDER, name, 'project'));
  for (const step of steps) {
    prepare(project, name, step);
    switchOff(project, flags);
    const [command = '', ...rest] = step.args;
    const ended = await project.wh(command, ...rest);
    const message = `${step.name}\n${ended.output}`;
    const expected = withDifference(step, differences[step.name]);
    expect(ended.code, message).toBe(expected.exit);
    const observed = { ...(await observe(project, step, ended, queries)), exit: ended.code };
    expect(observed, message).toEqual(expected);
  }
}

function withDifference(step: Step, difference: Difference | undefined) {
  const recorded = { ...inOrder(step.expect), exit: step.exit };
  if (!difference) return recorded;
  const merged = <T>(dbts?: Record<string, T>, own?: Record<string, T>) => dbts && { ...dbts, ...own };
  const own = {
    ...recorded,
    exit: difference.exit ?? step.exit,
    results: merged(recorded.results, difference.results),
    freshness: merged(recorded.freshness, difference.freshness),
    tables: merged(recorded.tables, difference.tables),
  };
  expect(own, `${step.name} is listed as a difference`).not.toEqual(recorded);
  return own;
}

function switchOff(project: TestProject, flags: string[]) {
  if (flags.length === 0) return;
  const settings = parseDocument(project.read('dbt_project.yml'));
  for (const flag of flags) settings.setIn(['flags', flag], false);
  project.write({ 'dbt_project.yml': String(settings) });
}
