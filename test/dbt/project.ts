import { type Files, TestProject } from '../support/project.ts';

const PROFILES = 'shop: {target: dev, outputs: {dev: {type: duckdb, path: warehouse.duckdb}}}\n';

/** `settings` are further lines of its `dbt_project.yml`. */
export function dbtProject(files: Files, settings = '') {
  const project = new TestProject({
    'dbt_project.yml': `name: shop\nprofile: shop\n${settings}\n`,
    'profiles.yml': PROFILES,
    ...files,
  });
  project.env['DBT_PROFILES_DIR'] = project.root;
  return project;
}
