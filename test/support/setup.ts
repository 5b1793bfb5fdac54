import { afterAll, vi } from 'vitest';
import { forgetSecrets } from '../../src/diagnostics/secrets.ts';
import { cleanUp } from './after-file.ts';

afterAll(async () => {
  await cleanUp();
  forgetSecrets();
  vi.unstubAllEnvs();
});
