import { WhError } from '../../src/diagnostics/diagnostic.ts';
import { loadProject } from '../../src/project/load.ts';
import type { ProjectOptions } from '../../src/project/project.ts';
import { TestProject, type Files } from '../support/project.ts';

export const DBT: Files = {
  'dbt_project.yml': 'name: shop\nprofile: shop\n',
  'profiles.yml': 'shop:\n  target: dev\n  outputs:\n    dev: {type: duckdb, path: dev.duckdb}\n',
};

export function load(files: Files, options: ProjectOptions = {}) {
  const { root } = new TestProject(files);
  return loadProject({ projectDir: root, ...options, env: { HOME: root, ...options.env } });
}

/** Each as `file:line message hint`. */
export function faultsOf(files: Files, options: ProjectOptions = {}) {
  try {
    load(files, options);
  } catch (error) {
    if (!(error instanceof WhError)) throw error;
    return error.diagnostics.map(({ location, message, hint }) =>
      `${location?.file}:${location?.line} ${message} ${hint ?? ''}`.trim(),
    );
  }
  return [];
}
