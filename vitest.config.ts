import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

// Tests build real warehouses, so the limits only catch a hang. Speed is measured in bench/.
const common = { testTimeout: 180_000, hookTimeout: 180_000, setupFiles: ['test/support/setup.ts'] };
const LONG_SPARK_TESTS = ['test/services/spark.test.ts'];

export default defineConfig({
  test: {
    // The default leaves a core free, which on two cores is half the machine.
    maxWorkers: availableParallelism(),
    projects: [
      // Loading wh and warming it up anew for each file would take a third of the time.
      {
        test: {
          ...common,
          name: 'core',
          isolate: false,
          include: ['test/**/*.test.ts'],
          exclude: ['test/services/**'],
        },
      },
      { test: { ...common, name: 'services', include: ['test/services/**/*.test.ts'], exclude: LONG_SPARK_TESTS } },
      { test: { ...common, name: 'spark', include: LONG_SPARK_TESTS } },
    ],
  },
});
