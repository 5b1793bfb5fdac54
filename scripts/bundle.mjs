import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

/** One bundle starts several times faster than the modules that it is made of. */
export async function bundle(outdir) {
  await build({
    absWorkingDir: fileURLToPath(new URL('..', import.meta.url)),
    entryPoints: { bin: 'src/cli/bin.ts', index: 'src/index.ts' },
    outdir,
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
}
