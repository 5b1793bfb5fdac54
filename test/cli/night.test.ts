import { expect, test } from 'vitest';
import { D2, DAILY, datedProject, eventFile, TODAY } from '../support/days.ts';

const events = {
  'models/events.sql': `{{ config(${DAILY}) }} select id, value ${TODAY}`,
  'models/events.yml': `
models:
  - name: events
    columns:
      - {name: id, data_tests: [not_null]}
      - {name: value, data_tests: [{accepted_values: {values: [a, b, c], config: {severity: warn}}}]}`,
};

test('--quiet prints nothing on a good night, and every kind of warning on stderr', async () => {
  const project = datedProject(events);
  expect((await project.ok('run --quiet')).output).toBe('');

  project.write({
    ...eventFile(D2, '2,odd'),
    'models/warns.sql': "{% do exceptions.warn('Mind this.') %} select 1 as n",
  });
  const { stdout, stderr } = await project.ok('run --quiet');
  expect(stdout).toBe('');
  expect(stderr).toContain('Mind this.');
  expect(stderr).toMatch(new RegExp(`WARN +${D2} +accepted_values_events_value[^]*odd`));

  const asJson = await project.ok(`run --date ${D2} --quiet --log-format json`);
  const levels = asJson.stderr
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).level);
  expect([asJson.stdout, new Set(levels)]).toEqual(['', new Set(['warning'])]);
  expect((await project.ok(`run --date ${D2} --quiet --log-level error`)).output).toBe('');
});
