import { createHash, hash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { dayInZone } from '../calendar/day.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { seedChecksum } from '../project/checksum.ts';
import { envVarsRead } from '../project/environment.ts';
import { installedVersion } from '../project/installation.ts';
import type { PackageFiles, Project, ProjectFile } from '../project/project.ts';
import { toSafeJson, writeTargetFile } from '../workspace/target-files.ts';

const RECORD = 'parse_record.json';

/** What `wh parse` tells the user. */
export interface ParseSummary {
  /** By kind of node. */
  readonly counts: Readonly<Record<string, number>>;
  readonly warnings: readonly Diagnostic[];
}

/** Of contents, never of sizes and times, which an edit may keep. */
export interface FileDigests {
  /** Of each model's text. */
  readonly models: readonly string[];
  /** Of the models' paths, and of all other files. */
  readonly rest: string;
}

/** What the manifest beside it was made from. */
export interface ParseRecord extends ParseSummary {
  /** For each package, in the project's order. */
  readonly files: readonly FileDigests[];
  readonly envVars: readonly string[];
  readonly surroundings: string;
}

export function digestsOf({ models, seeds, ...others }: PackageFiles): FileDigests {
  const rest = createHash('sha1').update(JSON.stringify(models.map(({ path }) => path)));
  for (const seed of seeds) rest.update(`${seed.path}\0${seedChecksum(seed)}\0`);
  for (const [kind, files] of Object.entries(others)) {
    for (const { path, text } of files) rest.update(`${kind}\0${path}\0${text.length}\0`).update(text);
  }
  return { models: models.map(({ text }) => hash('sha1', text, 'base64')), rest: rest.digest('base64') };
}

/** Of all else that a parse can depend on, and of the manifest itself, which other commands write too. */
export function surroundingsOf(project: Project, envVars: readonly string[]): string {
  const { env, root, settingsText, target, targetContext, selectors, timezone, targetPath } = project;
  const names = new Set([...envVars, ...Object.keys(env).filter((name) => /^(DBT|WH)_/.test(name))]);
  const manifest = statSync(join(targetPath, 'manifest.json'), { throwIfNoEntry: false });
  const parts = [
    [installedVersion(), statSync(new URL(import.meta.url)).mtimeMs],
    [dayInZone(new Date(), timezone), dayInZone(new Date(), 'UTC')],
    [root, settingsText, target, targetContext, selectors.map(({ place }) => place.file.text).at(0)],
    [...names].sort().map((name) => [name, env[name]]),
    [manifest?.ino, manifest?.size, manifest?.ctimeMs],
  ];
  return hash(
    'sha256',
    JSON.stringify(parts, (_, value: unknown) => (typeof value === 'bigint' ? String(value) : value)),
  );
}

/** What a template gives with one of these may differ from one call to the next. */
const UNSTEADY = /run_started_at|invocation_id|\.(?:now|utcnow|today)\(|\|\s*random\b/;

export function isUnsteady({ text }: Pick<ProjectFile, 'text'>): boolean {
  return UNSTEADY.test(text);
}

/** Call it just after the manifest is written. */
export function writeParseRecord(project: Project, parsed: Omit<ParseRecord, 'surroundings'>): void {
  const envVars = [...new Set([...parsed.envVars, ...envVarsRead(project.env)])];
  const body = toSafeJson({ ...parsed, envVars, surroundings: surroundingsOf(project, envVars) });
  writeTargetFile(project, RECORD, `["${hash('sha1', body)}",\n${body}\n]`);
}

/** Undefined if there is none, or it is damaged. */
export function readParseRecord(targetPath: string): ParseRecord | undefined {
  try {
    const [head, body = ''] = readFileSync(join(targetPath, RECORD), 'utf8').split('\n');
    return head === `["${hash('sha1', body)}",` ? (JSON.parse(body) as ParseRecord) : undefined;
  } catch {
    return undefined;
  }
}
