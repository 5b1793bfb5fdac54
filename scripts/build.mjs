import { rmSync } from 'node:fs';
import { buildSite } from './build-site.mjs';
import { bundle } from './bundle.mjs';

rmSync(new URL('../dist', import.meta.url), { recursive: true, force: true });
await Promise.all([bundle('dist'), buildSite()]);
