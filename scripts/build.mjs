import { rmSync } from 'node:fs';
import { buildSite } from './build-site.mjs';
import { bundleCommandLine, bundleModules } from './bundle.mjs';

rmSync(new URL('../dist', import.meta.url), { recursive: true, force: true });
await Promise.all([bundleCommandLine('dist'), bundleModules(['src/index.ts'], 'dist'), buildSite()]);
