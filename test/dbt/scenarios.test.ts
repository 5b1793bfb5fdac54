import { test, vi } from 'vitest';
import { replay, scenarioNames } from './scenario.ts';

// A dbt project's SQL runs in the machine's time zone, and these were recorded in UTC.
vi.stubEnv('TZ', 'UTC');

test.each(scenarioNames)('%s goes as it does with dbt', replay);
