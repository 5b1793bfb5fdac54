import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));

/** Bundles the browser app of `wh docs` into dist/site/app.js and app.css. */
export async function buildSite() {
  await build({
    absWorkingDir: root,
    entryPoints: [
      { in: 'src/site/app/main.tsx', out: 'app' },
      { in: 'src/site/app/styles/index.css', out: 'app' },
    ],
    outdir: 'dist/site',
    bundle: true,
    minify: true,
    format: 'iife',
    target: ['chrome123', 'firefox120', 'safari17.5'],
    logLevel: 'warning',
  });
}
