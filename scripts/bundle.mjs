import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

export function bundle(outdir) {
  return bundleForNode({ bin: 'src/cli/bin.ts', index: 'src/index.ts' }, outdir);
}

/** One bundle starts several times faster than the modules that it is made of. */
export async function bundleForNode(entryPoints, outdir) {
  await build({
    absWorkingDir: fileURLToPath(new URL('..', import.meta.url)),
    entryPoints,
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
