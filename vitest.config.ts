import { defineConfig } from 'vitest/config';

// Tests build real warehouses, so the limits only catch a hang. Speed is measured in bench/.
const limits = { testTimeout: 180_000, hookTimeout: 180_000 };

export default defineConfig({
  test: {
    projects: [
      { test: { ...limits, name: 'core', include: ['test/**/*.test.ts'], exclude: ['test/services/**'] } },
      { test: { ...limits, name: 'services', include: ['test/services/**/*.test.ts'] } },
    ],
  },
});
