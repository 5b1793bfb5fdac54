import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Invocation } from '../compile/compiler.ts';
import { messageOf, WhError } from '../diagnostics/diagnostic.ts';
import { redact } from '../diagnostics/secrets.ts';
import type { Project } from '../project/project.ts';

/** The release of dbt whose formats these are. Readers choose their parser by it. */
const DBT_VERSION = '1.11.7';

/** `format` is such as `manifest/v12`. */
export function metadataOf(
  format: string,
  { id, startedAt }: Pick<Invocation, 'id' | 'startedAt'>,
): Record<string, unknown> {
  return {
    dbt_schema_version: `https://schemas.getdbt.com/dbt/${format}.json`,
    dbt_version: DBT_VERSION,
    generated_at: new Date().toISOString(),
    invocation_id: id,
    invocation_started_at: startedAt.toISOString(),
    env: { generator: 'wh' },
  };
}

export function writeJsonArtifact(project: Project, name: string, content: unknown): void {
  writeTargetFile(project, name, JSON.stringify(content, safeValue));
}

/** Secrets are hidden before they are escaped, and never in the JSON's own syntax. */
function safeValue(_key: string, value: unknown): unknown {
  if (typeof value === 'string') return redact(value);
  if (typeof value === 'bigint') return String(value);
  return value instanceof Map ? Object.fromEntries(value) : value;
}

export function writeArtifact(project: Project, name: string, text: string): void {
  writeTargetFile(project, name, redact(text));
}

/** Writes below the target folder, hiding nothing. A reader finds the old file or the new one, never a part. */
export function writeTargetFile(project: Project, name: string, text: string): void {
  const path = join(project.targetPath, name);
  const draft = `${path}.${process.pid}.part`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(draft, text);
    renameSync(draft, path);
  } catch (error) {
    throw new WhError({
      code: 'cannot-write',
      message: `Can't write ${path}: ${messageOf(error)}`,
      hint: 'Name a folder that can be written with --target-path.',
    });
  }
}

/** An artifact of an earlier invocation. `hint` says how to get one. */
export function readJsonArtifact(path: string, hint: string): unknown {
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch (error) {
    throw new WhError({ code: 'bad-artifact', message: `Can't read ${path}: ${messageOf(error)}`, hint });
  }
}
