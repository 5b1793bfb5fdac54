import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build, transform } from 'esbuild';

/** @satisfies {import('esbuild').BuildOptions} */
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
    'vscode-languageserver',
    'vscode-languageserver-textdocument',
  ],
  logLevel: 'warning',
};

/**
 * @param {Record<string, string>} entryPoints
 * @param {string} outdir
 */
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

const BEYOND_ASCII = /[\u0080-\uffff]/g;
/** @type {(unit: string) => string} */
const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;

/**
 * An escape would change the meaning of a `String.raw` template, so such a template is made of plain strings.
 * @type {import('esbuild').Plugin}
 */
const rawTextAsStrings = {
  name: 'raw-text-as-strings',
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const text = readFileSync(path, 'utf8');
      if (!text.includes('String.raw') || text.search(BEYOND_ASCII) === -1) return undefined;
      return { contents: (await transform(text, { loader: 'ts', supported: { 'template-literal': false } })).code };
    }),
};

/**
 * The command line and the API, as one script, since only a script's bytecode can be cached. What is imported lazily
 * is still evaluated lazily.
 */
export async function bundleProgram() {
  const { outputFiles } = await build({
    ...FOR_NODE,
    stdin: {
      contents: "export { main } from './src/cli/bin.ts'; export const api = () => require('./src/index.ts');",
      resolveDir: FOR_NODE.absWorkingDir,
    },
    outfile: 'dist/wh.cjs',
    format: 'cjs',
    // Every start reads the whole file. Names are kept, for the stack that --debug prints.
    minifyWhitespace: true,
    lineLimit: 200,
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'bundleUrl' },
    banner: { js: "'use strict'; const bundleUrl = require('node:url').pathToFileURL(__filename).href;" },
    plugins: [rawTextAsStrings],
    write: false,
  });
  // ASCII loads three times as fast as UTF-8. esbuild escapes the rest itself, but not in regular expressions.
  for (const { path, text } of outputFiles) writeFileSync(path, text.replace(BEYOND_ASCII, escaped));
}
