import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

// Tests build real warehouses, so the limits only catch a hang. Speed is measured in bench/.
const limits = { testTimeout: 180_000, hookTimeout: 180_000 };
const LONG_SPARK_TESTS = ['test/services/spark.test.ts'];

export default defineConfig({
  test: {
    // The default leaves a core free, which on two cores is half the machine.
    maxWorkers: availableParallelism(),
    projects: [
      { test: { ...limits, name: 'core', include: ['test/**/*.test.ts'], exclude: ['test/services/**'] } },
      { test: { ...limits, name: 'services', include: ['test/services/**/*.test.ts'], exclude: LONG_SPARK_TESTS } },
      { test: { ...limits, name: 'spark', include: LONG_SPARK_TESTS } },
    ],
  },
});
