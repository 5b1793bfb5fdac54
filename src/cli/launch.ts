// Starts the bundled command line with V8's bytecode from its last use. Compiling it takes as long as a small run, and
// Node 20 has no such cache of its own.
import { readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { Script } from 'node:vm';

// Each running query holds one of libuv's threads, and four would starve file access. It is read at the pool's first use.
process.env['UV_THREADPOOL_SIZE'] ??= '32';

const words = process.argv.slice(2);
const namesCommand = words.some((word) => !word.startsWith('-'));
const bundle = fileURLToPath(new URL(namesCommand ? 'commands.cjs' : 'overview.cjs', import.meta.url));
// It holds the functions that ran, so each command has its own.
const use = words.some((word) => word === '--help' || word === '-h') ? 'help' : /^[a-z-]+$/.exec(words[0] ?? '')?.[0];
// V8 compares only the length of the source, and a run can outlast an upgrade.
const cache = `${bundle}.${statSync(bundle).mtimeMs}.${use ?? 'other'}.cache`;

const cachedData = optionally(() => readFileSync(cache));
const script = new Script(readFileSync(bundle, 'utf8'), { filename: bundle, cachedData });
// V8 rejects what another version or other flags made.
if (script.cachedDataRejected ?? true) {
  process.on('exit', (code) => {
    if (code === 0) optionally(writeCache);
  });
}
script.runInThisContext()(createRequire(bundle), bundle);

function writeCache(): void {
  const draft = `${bundle}.${process.pid}.cache`;
  writeFileSync(draft, script.createCachedData());
  renameSync(draft, cache);
}

/** wh works without the cache, as where it is installed read-only. */
function optionally<T>(access: () => T): T | undefined {
  try {
    return access();
  } catch {
    return undefined;
  }
}
