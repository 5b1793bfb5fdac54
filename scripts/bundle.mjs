import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const FOR_NODE = {
  absWorkingDir: fileURLToPath(new URL('..', import.meta.url)),
  bundle: true,
  platform: 'node',
  target: 'node20',
  // The first holds native code. The others are loaded so seldom that bundling them would gain nothing.
  external: [
    '@duckdb/node-bindings',
    'chokidar',
    'hive-driver',
    'hucre',
    'mysql2',
    'pg',
    'pg-copy-streams',
    'tar',
    'unbzip2-stream',
    'undici',
  ],
  logLevel: 'warning',
};

export function bundleModules(entryPoints, outdir) {
  return build({
    ...FOR_NODE,
    entryPoints,
    outdir,
    splitting: true,
    format: 'esm',
    banner: {
      js: "import { createRequire as createRequireForBundle } from 'node:module'; const require = createRequireForBundle(import.meta.url);",
    },
  });
}

const withoutLazyImports = {
  name: 'without-lazy-imports',
  setup: ({ onResolve }) =>
    onResolve({ filter: /./ }, ({ kind }) => (kind === 'dynamic-import' ? { external: true } : undefined)),
};

/** Scripts, since only a script's bytecode can be cached. What is imported lazily is still evaluated lazily. */
export function bundleCommandLine(outdir) {
  const ownUrl = "const bundleUrl = require('node:url').pathToFileURL(__filename).href;";
  const script = {
    ...FOR_NODE,
    outdir,
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'bundleUrl' },
  };
  // Such a bundle evaluates to the function that launch.ts calls.
  const launched = {
    ...script,
    banner: { js: `(function (require, __filename) { 'use strict'; ${ownUrl}` },
    footer: { js: '})' },
  };
  return Promise.all([
    build({ ...script, entryPoints: ['src/cli/launch.ts'], banner: { js: `'use strict'; ${ownUrl}` } }),
    build({ ...launched, entryPoints: { commands: 'src/cli/bin.ts' } }),
    // Merely reading the whole would double the time of `wh --help`.
    build({ ...launched, entryPoints: { overview: 'src/cli/bin.ts' }, plugins: [withoutLazyImports] }),
  ]);
}
