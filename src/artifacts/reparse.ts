// `wh parse` after an edit. Where only the SQL of a few models has changed, and not what they refer to or how they are
// configured, nothing but their own entries of the manifest can differ, so only those are made again.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Invocation } from '../compile/compiler.ts';
import { nodeOf } from '../compile/link/nodes.ts';
import { MacroIndex } from '../compile/macro-index.ts';
import type { Description } from '../compile/node.ts';
import { findDefinitions } from '../compile/parse/definitions.ts';
import { Docs } from '../compile/parse/docs.ts';
import { parseDefinition } from '../compile/parse/file-nodes.ts';
import type { Setup } from '../compile/setup.ts';
import { Problems } from '../diagnostics/diagnostic.ts';
import { omit, type Data } from '../project/data.ts';
import { loadProject, type ProjectCache } from '../project/load.ts';
import type { Package, PackageFiles, Project, ProjectOptions } from '../project/project.ts';
import { engineOf } from '../workspace/workspace.ts';
import { writeTargetFile } from '../workspace/target-files.ts';
import { metadataLine, nodeEntry } from './manifest.ts';
import {
  digestsOf,
  isUnsteady,
  readParseRecord,
  surroundingsOf,
  writeParseRecord,
  type FileDigests,
  type ParseRecord,
  type ParseSummary,
} from './parse-record.ts';

/** Each costs a search of the manifest. */
const MOST_EDITS = 50;

/** Call it just after the manifest of a whole parse is written. */
export function recordParse(project: Project, summary: ParseSummary): void {
  const own = project.packages.filter(({ role }) => role !== 'library');
  const texts = [{ text: project.settingsText }, ...own.flatMap(({ files }) => Object.values({ ...files }).flat())];
  if (texts.some(isUnsteady)) return;
  writeParseRecord(project, { ...summary, files: project.packages.map(({ files }) => digestsOf(files)), envVars: [] });
}

/** Brings the manifest up to date. Undefined, with nothing written, if that takes a whole parse. */
export async function reparse(
  options: ProjectOptions,
  invocation: Invocation,
  cache: ProjectCache,
): Promise<(ParseSummary & Pick<Project, 'flags'>) | undefined> {
  const edits = loadEdits(options, cache);
  if (!edits) return undefined;
  const { record, files } = edits;
  const project = { ...edits.project, packages: edits.project.packages.map(withoutOtherEntries) as [Package] };
  const engine = await engineOf(project);
  const problems = new Problems();
  const setup = {
    project,
    engine,
    invocation,
    macros: new MacroIndex(project, engine.dispatchNames, problems),
  };
  const manifest = patchManifest(setup, record, problems);
  if (!manifest) return undefined;
  writeTargetFile(project, 'manifest.json', manifest);
  writeParseRecord(project, { ...record, files });
  return { ...record, flags: project.flags };
}

interface Edits {
  /** With no models but the edited ones, and only the YAML files that mention them. */
  readonly project: Project;
  readonly record: ParseRecord;
  readonly files: readonly FileDigests[];
}

/** Undefined if anything else has changed. */
function loadEdits(options: ProjectOptions, cache: ProjectCache): Edits | undefined {
  let record: ParseRecord | undefined;
  const files: FileDigests[] = [];
  const narrow = (all: PackageFiles, targetPath: string): PackageFiles => {
    if (files.length === 0) record = readParseRecord(targetPath);
    const before = record?.files[files.length];
    const now = before && digestsOf(all);
    files.push(now ?? { models: [], rest: '' });
    const edited = now ? all.models.filter((_, index) => now.models[index] !== before.models[index]) : [];
    if (!now || now.rest !== before.rest || edited.length > MOST_EDITS || edited.some(isUnsteady)) record = undefined;
    const models = record ? edited : [];
    const properties = all.properties.filter(({ text }) => models.some(({ name }) => text.includes(name)));
    return { ...all, models, properties, seeds: [], snapshots: [], tests: [], analyses: [] };
  };
  const project = new Problems().attempt(() => loadProject(options, cache, narrow));
  if (!project || record?.files.length !== files.length) return undefined;
  return record.surroundings === surroundingsOf(project, record.envVars) ? { project, record, files } : undefined;
}

/** Each would be reported as describing nothing, and finding its line takes time. */
function withoutOtherEntries(owner: Package): Package {
  const models = [...owner.properties.models].filter(([name]) => owner.files.models.some((file) => file.name === name));
  return { ...owner, properties: { ...owner.properties, models: new Map(models) } };
}

function patchManifest(setup: Setup, { warnings }: ParseRecord, problems: Problems): (string | Buffer)[] | undefined {
  const { project } = setup;
  const edited = project.packages.flatMap(({ files }) => files.models);
  const warned = JSON.stringify(warnings);
  if (edited.some(({ path }) => warned.includes(path))) return undefined;

  const parsing = { setup, docs: new Docs(setup, problems), problems };
  const drafts = findDefinitions({ ...parsing, problems: new Problems() })
    .filter(({ kind }) => kind === 'model')
    .flatMap((definition) => parseDefinition(definition, parsing) ?? []);
  if (drafts.length !== edited.length || problems.errors.length + problems.warnings.length > 0) return undefined;

  const old = readFileSync(join(project.targetPath, 'manifest.json'));
  const patches = [{ start: 0, end: old.indexOf('\n'), text: metadataLine(setup) }];
  for (const draft of drafts) {
    const start = old.indexOf(`\n${JSON.stringify(draft.node.id)}:{`) + 1;
    if (start === 0) return undefined;
    const oldText = old.toString('utf8', start, old.indexOf('\n', start)).replace(/,$/, '');
    const before = readEntry(oldText);
    // A table that is named by hand may be a parent, and only the whole project can say.
    if (draft.tables || before.depends_on.nodes.length > draft.references.length) return undefined;
    const parents = before.depends_on.nodes.map((id) => ({ id }) as Description);
    const text = nodeEntry(setup, nodeOf(setup, { draft, parents }, []));
    if (outline(readEntry(text)) !== outline(before)) return undefined;
    patches.push({ start, end: start + Buffer.byteLength(oldText), text });
  }
  patches.sort((a, b) => a.start - b.start);
  return patches.flatMap(({ end, text }, index) => [text, old.subarray(end, patches[index + 1]?.start)]);
}

type Entry = Data & { readonly depends_on: { readonly nodes: readonly string[] } };

function readEntry(text: string): Entry {
  return Object.values(JSON.parse(`{${text}}`) as Record<string, Entry>)[0] as Entry;
}

/** All that other nodes can depend on. Its `refs` and `sources` decide its parents. */
function outline(entry: Entry): string {
  return JSON.stringify(omit(entry, ['raw_code', 'checksum', 'depends_on']));
}
