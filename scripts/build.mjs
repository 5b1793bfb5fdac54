import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { buildSite } from './build-site.mjs';
import { bundleProgram } from './bundle.mjs';

const dist = new URL('../dist/', import.meta.url);
rmSync(dist, { recursive: true, force: true });
mkdirSync(dist);
await Promise.all([bundleProgram(), buildSite()]);
writeFileSync(
  new URL('index.js', dist),
  "import wh from './wh.cjs';\n\nexport const { renderTemplate, runCommand, WhError } = wh.api();\n",
);
