import { expect, test, vi } from 'vitest';
import { RECORDING_DBT } from './real-dbt.ts';
import { KNOWN_DIFFERENCES } from './scenario-differences.ts';
import { readScenario, record, replay, scenarioNames } from './scenario.ts';

// A dbt project's SQL runs in the machine's time zone, and these were recorded in UTC.
vi.stubEnv('TZ', 'UTC');

const SAFEGUARDS = [
  'test_before_publish',
  'match_null_keys',
  'refuse_duplicate_keys',
  'evolve_columns',
  'exact_seed_types',
  'strict_selectors',
  'guard_personal_data',
];

test.runIf(RECORDING_DBT).each(scenarioNames)('%s is recorded from dbt', { timeout: 900_000 }, record);

test.each(scenarioNames)('%s goes as it does with dbt', (name) =>
  replay(name, { flags: SAFEGUARDS, differences: KNOWN_DIFFERENCES[name] }),
);

test.each(['attached', 'custom-kinds'])('%s damages nothing, and so goes the same with the safeguards', (name) =>
  replay(name, { flags: [], differences: KNOWN_DIFFERENCES[name] }),
);

test('every step checks more than its exit code', () => {
  const bare = scenarioNames.flatMap((name) =>
    readScenario(name).steps.flatMap((step) => (Object.keys(step.expect).length === 0 ? `${name}: ${step.name}` : [])),
  );
  expect(bare).toEqual([]);
});
