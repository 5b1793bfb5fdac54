import { expect, test } from 'vitest';
import * as api from '../../src/index.ts';
import { TestProject } from '../support/project.ts';

test('the package exports only what it promises to keep', () => {
  expect(Object.keys(api).sort()).toEqual(['WhError', 'renderTemplate', 'runCommand']);
});

test('renderTemplate gives text, or a WhError with the line', () => {
  expect(api.renderTemplate('select {{ columns | join(", ") }}', { columns: ['a', 'b'] })).toBe('select a, b');
  expect(() => api.renderTemplate('\n{{ 1 + }}')).toThrow(
    expect.objectContaining({
      name: 'WhError',
      diagnostics: [expect.objectContaining({ location: expect.objectContaining({ line: 2 }) })],
    }),
  );
});

test('runCommand asks before it drops an orphan', async () => {
  const project = new TestProject({ 'models/old.sql': 'select 1 as id' });
  await project.ok('run');
  project.write({ 'models/old.sql': null });
  const silent = { write: () => {} };
  const clean = (answer: string) =>
    api.runCommand(project.argv('clean --orphans'), { stdout: silent, stderr: silent, ask: async () => answer });
  expect([await clean('no'), await clean('yes')]).toEqual([2, 0]);
  expect((await project.ok('clean --orphans')).stdout).toContain('no orphans');
});
