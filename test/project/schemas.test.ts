import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import * as z from 'zod';
import { jsonSchemas } from '../../scripts/schemas.ts';
import { installedPath } from '../../src/project/installation.ts';

const schemas = jsonSchemas();
const accepts = (name: string, yaml: string) =>
  z.fromJSONSchema(schemas[`${name}.schema.json`] ?? false).safeParse(parse(yaml, { merge: true })).success;

test.each(Object.keys(schemas))('schemas/%s is current', async (name) => {
  await expect(`${JSON.stringify(schemas[name], null, 2)}\n`).toMatchFileSnapshot(installedPath('schemas', name));
});

test('the files of the reference warehouse and the starter fit', () => {
  const files = globSync(['project.yml', '{starter,models,seeds}/**/*.yml'], { cwd: installedPath() });
  const fits = (file: string) =>
    accepts(file.endsWith('project.yml') ? 'project' : 'properties', readFileSync(installedPath(file), 'utf8'));
  expect(files.length).toBeGreaterThan(10);
  expect(files.filter((file) => !fits(file))).toEqual([]);
});

test.each([
  ['project', 'timezone: UTC'],
  ['project', '{name: a, time_zone: UTC}'],
  ['project', '{name: a, models: {a: {+materialised: table}}}'],
  ['project', '{name: a, flags: {strict_selectors: maybe}}'],
  ['properties', 'models: [{name: a, colums: []}]'],
  ['properties', 'models: [{name: a, config: {on_schema_change: sync}}]'],
])('the %s schema refuses %s', (name, yaml) => {
  expect(accepts(name, yaml)).toBe(false);
});
