// Bundles the command line and the API into dist/. One bundle starts several times faster than the modules it is made of.
import { rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { buildSite } from './build-site.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));

export async function bundle() {
  rmSync(`${root}/dist`, { recursive: true, force: true });
  await build({
    absWorkingDir: root,
    entryPoints: { bin: 'src/cli/bin.ts', index: 'src/index.ts' },
    outdir: 'dist',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    // The first holds native code. The others are loaded so seldom that bundling them would gain nothing.
    external: ['@duckdb/node-bindings', 'chokidar', 'hive-driver', 'mysql2', 'tar'],
    banner: {
      js: "import { createRequire as createRequireForBundle } from 'node:module'; const require = createRequireForBundle(import.meta.url);",
    },
    logLevel: 'warning',
  });
  await buildSite();
}

await bundle();
