import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A path in wh's own package, such as `macros`. */
export function installedPath(...parts: readonly string[]): string {
  // This code lies two folders below the package's root in src/, and one below it in the bundle.
  let root = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(root, 'package.json')) && root !== dirname(root)) root = dirname(root);
  return join(root, ...parts);
}

export function installedVersion(): string {
  return (JSON.parse(readFileSync(installedPath('package.json'), 'utf8')) as { version: string }).version;
}

/** The release of dbt whose projects, template context and artifacts wh follows. */
export const DBT_VERSION = '1.11.7';
