import { existsSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import { sameName } from '../../analyze/trace/table.ts';
import { isEphemeral, labelOf, type ModelNode, type Node, type RelationNode } from '../../compile/node.ts';
import { nameValue, tokenize, type SqlDialect } from '../../sql/index.ts';
import { spanIn, type Span } from '../places.ts';
import type { EditedProject } from '../project.ts';
import { usesOf } from '../symbols/references.ts';
import { occurrencesOf } from '../syntax/calls.ts';
import { syntaxOf } from '../syntax/names.ts';
import { withBlankTags } from '../syntax/tags.ts';
import { scalarsOf, scalarsUnder } from '../syntax/yaml.ts';
import type { ProjectView } from '../view.ts';
import { addSetting } from './add-setting.ts';
import { refuse, refuseEditsOfPackages, textsAfter, type Edit, type Renaming } from './edits.ts';

export async function renameModel(
  project: EditedProject,
  view: ProjectView,
  node: RelationNode,
  name: string,
): Promise<Renaming> {
  if (node.kind !== 'model') refuse(`${labelOf(node)} is a ${node.kind}, and only a model can be renamed.`);
  if (node.packageName !== view.workspace.project.name)
    refuse(`${labelOf(node)} belongs to the package ${node.packageName}.`);
  if (node.version !== undefined) refuse(`${node.name} has versions, whose files would each need a new name.`);
  if (name === node.name) return { edits: [] };
  if (!/^[\p{L}_][\p{L}\p{N}_]*$/u.test(name)) refuse('Use letters, digits and underscores in the name of a model.');
  const move = {
    from: node.file.absolutePath,
    to: join(dirname(node.file.absolutePath), name + extname(node.file.path)),
  };
  if (view.findNode({ name }) || existsSync(move.to)) refuse(`The name "${name}" is taken.`);

  const uses = [...usesOf(view, { kind: 'node', node }), ...inFolderSettings(view, node), ...inSelectors(view, node)];
  refuseEditsOfPackages(view, uses);
  refuseNamedByHand(view, node);
  const edits = [...uses.map((span) => ({ ...span, text: name })), ...renamedFrom(node)];

  const texts = new Map<string, string | null>(textsAfter(edits));
  texts.set(move.to, texts.get(move.from) ?? node.file.text).set(move.from, null);
  const newId = `model.${node.packageName}.${name}`;
  const before = outlineOf(view, (id) => (id === node.id ? newId : id));
  const analyses = await view.analyze(readersOf(view, node.id));
  const sound = new Set([...analyses.values()].flatMap((each) => (each.errors.length === 0 ? [each.node.id] : [])));
  await project.suppose(texts, async (after) => {
    // A table without an alias goes by its own name in a select, as in `orders.amount`.
    const readers = after.errors.length > 0 ? [] : readersOf(after, newId).filter(({ id }) => sound.has(id));
    const now = await after.analyze(readers);
    const [fault] = [...after.errors, ...readers.flatMap(({ id }) => now.get(id)?.errors ?? [])];
    if (fault) refuse(`The rename would break this: ${fault.message}`, fault.location);
    const outlines = new Set(outlineOf(after, (id) => id).values());
    const changed = [...before].find(([, outline]) => !outlines.has(outline))?.[0];
    if (changed) refuse(`${labelOf(changed)} would change in more than the name.`, { file: changed.file.path });
  });
  return { edits, move };
}

function readersOf({ workspace: { graph } }: ProjectView, id: string): Node[] {
  return graph.order.filter(({ parents }) => parents.includes(id));
}

/** Each node with what it reads and how it is set up. The id of a generic test holds the name, so it is left out. */
function outlineOf({ workspace }: ProjectView, renamed: (id: string) => string): Map<Node, string> {
  const outline = ({ kind, id, parents, config }: Node): string => {
    const settings = { ...config, renamed_from: undefined, alias: kind === 'test' ? undefined : config.alias };
    return JSON.stringify(
      [kind === 'test' || kind === 'unit_test' ? kind : renamed(id), parents.map(renamed), settings],
      (_, value: unknown) => (typeof value === 'bigint' ? String(value) : value),
    );
  };
  return new Map(workspace.graph.order.map((node) => [node, outline(node)]));
}

/** With this setting, the next run moves the model's table and its history, and builds nothing. */
function renamedFrom(node: ModelNode): Edit[] {
  const { name } = node;
  if (isEphemeral(node)) return [];
  const earlier = node.config.renamed_from;
  // Some warehouse may still have the table under that name, and another under the present one.
  if (earlier !== undefined)
    refuse(`${name} still has renamed_from='${earlier}'. Remove it once every target has run.`);
  return [addSetting(node, 'renamed_from', `'${name}'`)];
}

/** The project file may configure one model by its name, below its folders. */
function inFolderSettings({ projectFile: file }: ProjectView, { fqn }: ModelNode): Span[] {
  const keys = file ? scalarsUnder({ file, path: ['models', ...fqn] }) : [];
  return file
    ? keys.filter(({ isKey, path }) => isKey && path.length === fqn.length + 1).map((key) => spanIn(file, key))
    : [];
}

function inSelectors(view: ProjectView, { name }: ModelNode): Span[] {
  const file = view.file('selectors.yml');
  if (!file) return [];
  const scalars = scalarsOf(file);
  const methodOf = (path: readonly unknown[]): string | undefined =>
    scalars.find((other) => !other.isKey && other.path.join() === [...path.slice(0, -1), 'method'].join())?.text;
  return scalars
    .filter(({ isKey, path }) => !isKey && path.includes('definition'))
    .filter(({ path }) =>
      path.at(-1) === 'value'
        ? methodOf(path) === 'fqn'
        : typeof path.at(-1) === 'number' || /^(?:definition|fqn)$/.test(String(path.at(-1))),
    )
    .flatMap((scalar) => occurrencesOf(name, file.text, scalar))
    .filter(({ text, start }) => text === name && !/(?<!fqn):$/.test(file.text.slice(0, start)))
    .map((word) => spanIn(file, word));
}

/** SQL that names the table without `ref` would go on reading the old one. */
function refuseNamedByHand({ workspace }: ProjectView, node: ModelNode): void {
  const { graph, compiler } = workspace;
  if (node.config.alias !== undefined || isEphemeral(node)) return;
  const names = (sql: string, other: Node): boolean =>
    namesTable(sql, syntaxOf(workspace, other), (path) => compiler.nodeNamed(path) === node);
  for (const other of graph.order) {
    const { database, schema, name } = other.kind === 'source' ? other.relation : {};
    const isAlias =
      other.kind === 'source' &&
      compiler.nodeNamed([database, schema, name].filter((part) => part !== undefined)) === node;
    const texts = [other.code, ...[...other.config.pre_hook, ...other.config.post_hook].map(({ sql }) => sql)];
    if (isAlias || texts.some((text) => occurrencesOf(node.name, text).length > 0 && names(text, other))) {
      refuse(`${labelOf(other)} names the table of ${node.name} without ref().`, { file: other.file.path });
    }
  }
}

const BEFORE_A_TABLE = new Set(['from', 'join', 'into', 'update', 'table', 'on', 'view']);

/** By tokens alone, since the text has Jinja in it and may be any statement. */
function namesTable(text: string, dialect: SqlDialect, isMeant: (path: string[]) => boolean): boolean {
  const tokens = tokenize(withBlankTags(text), dialect);
  const isCte = (name: string): boolean =>
    tokens.some(
      (token, at) => sameName(nameValue(token), name) && tokens[at + 1]?.key === 'as' && tokens[at + 2]?.key === '(',
    );
  return tokens.some((token, at) => {
    const before = tokens[at - 1];
    if (before?.key === '.' || !before) return false;
    const path = [nameValue(token)];
    for (let dot = at + 1; tokens[dot]?.key === '.' && dot + 1 < tokens.length; dot += 2)
      path.push(nameValue(tokens[dot + 1] ?? token));
    return (path.length > 1 || (BEFORE_A_TABLE.has(before.key) && !isCte(path[0] ?? ''))) && isMeant(path);
  });
}
