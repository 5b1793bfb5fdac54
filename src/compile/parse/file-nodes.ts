import { locate } from '../../diagnostics/location.ts';
import type { ProjectFile } from '../../project/project.ts';
import { resolveConfig } from '../../project/resolve-config.ts';
import { parseTemplate, type Template } from '../../template/index.ts';
import type { Description, ModelNode, Reference, SeedNode, TestNode } from '../node.ts';
import type { Setup } from '../setup.ts';
import { embeddedTemplate } from '../text.ts';
import { snapshotBlocks, type Definition } from './definitions.ts';
import { codeOf, discover, type Subject } from './discover.ts';
import { NO_NEEDS, offsetAt, type Draft, type Parsing } from './draft.ts';
import { withRelation } from './naming.ts';
import { checkSettings, whyUnsupported } from './support.ts';

type FileNode = ModelNode | SeedNode | TestNode;
type Described = Description<FileNode>;

const templates = new WeakMap<ProjectFile, Template>();

/** Past this, keeping each template for its render takes more memory than the time saved is worth. */
const MOST_KEPT = 2000;

function keepsTemplates({ project, invocation }: Setup): boolean {
  return invocation.command !== 'parse' && project.packages[0].files.models.length <= MOST_KEPT;
}

/** The template of a node that has a file or a block of its own. */
export function templateOf(
  { kind, name, file, code }: Pick<Description, 'kind' | 'name' | 'file' | 'code'>,
  offset: () => number,
): Template {
  if (kind !== 'snapshot') return templates.get(file) ?? parseTemplate(file);
  const block = /\.sql$/i.test(file.path)
    ? snapshotBlocks(file).find((found) => found.name === name && found.body === code)
    : undefined;
  return block?.template ?? embeddedTemplate(code, () => locate(file, offset()));
}

/** A node whose template is faulty still gets a draft, so that what refers to it isn't reported as well. */
export function parseDefinition(definition: Definition, parsing: Parsing): Draft<FileNode> | undefined {
  const { setup, problems } = parsing;
  const { file, start, packageName } = definition;
  const describe = describer(definition, parsing);
  const isPython = file.path.endsWith('.py');

  const found = problems.attempt(() => {
    const template = isPython
      ? parseTemplate({ path: file.path, text: '' })
      : templateOf(definition, () => offsetAt(start));
    if (keepsTemplates(setup) && definition.kind !== 'snapshot') templates.set(file, template);
    const { run, mention } = codeOf(setup, template, packageName);
    return discover<FileNode>(setup, { packageName, start, describe, run, mention }, problems);
  });
  const draft = found ?? problems.attempt(() => ({ ...NO_NEEDS, node: describe([], problems, true), start }));
  if (!draft) return undefined;
  const { node, references } = draft;
  checkSettings(setup, node, problems);
  const unsupported = node.kind === 'test' ? undefined : whyUnsupported(setup, node);
  if (unsupported !== undefined) Object.assign(node, { unsupported });

  const more = isPython ? pythonReferences(definition) : foreignKeys(node);
  return more.length === 0 ? draft : { ...draft, references: [...references, ...more] };
}

function describer(definition: Definition, { setup, docs, problems: found }: Parsing): Subject<FileNode>['describe'] {
  const { kind, name, packageName, fqn, file, start, code, properties, describedIn, version, latestVersion } =
    definition;
  const id = `${kind}.${packageName}.${name}${version === undefined ? '' : `.v${version}`}`;
  const description = properties ? docs.describe(properties.description, describedIn, properties.place, found) : '';
  const columns = docs.describeColumns(properties?.columns ?? [], describedIn, found);
  const describedAt =
    properties && properties.file !== file ? `${describedIn}://${properties.file.packagePath}` : undefined;
  const { constraints = [], deprecationDate, timeSpine } = properties ?? {};
  const ownFields =
    kind === 'test'
      ? { scope: { kind: 'table' } }
      : kind === 'seed'
        ? { columns }
        : { columns, constraints, version, latestVersion, deprecationDate, timeSpine };

  return (calls, problems, partial) => {
    const layers = [...(properties?.layers ?? []), ...calls];
    const config = resolveConfig(
      setup.project,
      { kind, fqn, layers, partial, locate: () => locate(file, offsetAt(start)) },
      problems,
    );
    const node = { kind, id, name, packageName, fqn, file, code, config, tags: config.tags, description, describedAt };
    return withRelation(setup, Object.assign(node, ownFields) as Omit<Described, 'relation'>);
  };
}

const CALL =
  /\b(ref|source)\(\s*['"]([^'"]+)['"]\s*(?:,\s*['"]([^'"]+)['"]\s*)?(?:,\s*v(?:ersion)?\s*=\s*['"]?([\w.]+))?/g;

/** The calls of `ref` and `source` in text that is no template. */
export function callsIn(text: string): Reference[] {
  return [...text.matchAll(CALL)].map(([, callee, first = '', second, version]) => {
    if (callee === 'source') return { sourceName: first, name: second ?? '' };
    return second === undefined ? { name: first, version } : { packageName: first, name: second, version };
  });
}

/** It can't be built, but selectors still need its place in the graph. */
function pythonReferences({ code }: Definition): Reference[] {
  return (code.replaceAll(/#.*/g, '').match(/\bdbt\.(ref|source)\([^)]*\)/g) ?? []).flatMap(callsIn);
}

/** The table that a foreign key points at has to be there first. */
function foreignKeys(node: Described): Reference[] {
  if (node.kind !== 'model' || !node.config.contract?.enforced) return [];
  const constraints = [node, ...node.columns].flatMap((part) => part.constraints);
  return constraints.flatMap(({ to = '' }) => callsIn(to)).filter(({ name }) => name !== node.name);
}
