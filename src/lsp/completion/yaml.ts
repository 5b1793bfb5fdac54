// What depends on the project. The keys of a file's own structure come from its JSON Schema, through a YAML server.
import type { CompletionItem } from 'vscode-languageserver';
import { isRelationNode } from '../../analyze/relations.ts';
import type { ResourceKind } from '../../project/config.ts';
import { FOLDER_KEYS } from '../../project/schema/project-file.ts';
import type { Cursor } from '../places.ts';
import { enclosingAt } from '../syntax/yaml.ts';
import type { ProjectView } from '../view.ts';
import { settingItems, settingValues } from './settings.ts';
import { columnItems } from './sql.ts';
import { macroItem, nodeItems } from './template.ts';

const KINDS: Readonly<Record<string, ResourceKind | undefined>> = FOLDER_KEYS;

/** `line` is what stands before the word. */
export async function completeYaml(
  view: ProjectView,
  { file, offset }: Cursor,
  line: string,
): Promise<CompletionItem[]> {
  const enclosing = enclosingAt(file.text, offset);
  const keys = enclosing.map(({ key }) => key);
  const key = /([\w+-]+):\s+(?:\[(?:[^\]]*,)?\s*)?["']?$/.exec(line)?.[1];
  const isInTest = keys.slice(1).some(isTestList);
  const kind = isInTest ? 'test' : KINDS[keys[0] ?? ''];
  const relations = view.workspace.graph.order.filter(isRelationNode);
  const entryName = enclosing.findLast(({ key: above }) => above === 'columns' || above === 'config')?.name;
  const node = relations.find((each) => each.name === entryName && each.kind === KINDS[keys[0] ?? '']);
  const ownColumns = async (): Promise<CompletionItem[] | undefined> => {
    const analysis = node && (await view.analyze([node])).get(node.id);
    return analysis && columnItems(view, analysis);
  };

  const isProjectFile = file.path === view.projectFile?.path;
  if (kind && (isProjectFile || keys.at(-1) === 'config')) {
    if (key !== undefined) return (await settingValues(key, ownColumns)) ?? [];
    if (!/^\s*\+?$/.test(line)) return [];
    const plus = isProjectFile && !line.endsWith('+') ? '+' : '';
    return settingItems(kind, ': ').map((item) => ({ ...item, insertText: plus + item.insertText }));
  }
  if (isTestList(key) || (isTestList(keys.at(-1)) && /^\s*-\s+[\w.]*$/.test(line))) return testItems(view, line);
  if (key === 'model' && keys[0] === 'unit_tests') return nodeItems(relations.filter((each) => each.kind === 'model'));
  if (key !== 'name') return [];
  if (keys.length === 1)
    return nodeItems(relations.filter((each) => each.kind === kind && kind !== 'source' && !each.describedAt));
  const columns = (keys.at(-1) === 'columns' && (await ownColumns())) || [];
  const documented = new Set(node?.columns.map(({ name }) => name.toLowerCase()));
  return columns
    .filter(({ label }) => !documented.has(label.toLowerCase()))
    .map((item) => ({ ...item, insertText: item.label }));
}

function isTestList(key: string | undefined): boolean {
  return key === 'tests' || key === 'data_tests';
}

function testItems({ macros, workspace }: ProjectView, line: string): CompletionItem[] {
  const namespace = /(\w+)\.$/.exec(line)?.[1];
  return macros
    .filter(({ name, packageName }) => name.startsWith('test_') && (namespace ?? packageName) === packageName)
    .map((macro) => {
      const isBare = namespace !== undefined || macro.inLibrary || macro.packageName === workspace.project.name;
      return { ...macroItem(macro), label: (isBare ? '' : `${macro.packageName}.`) + macro.name.slice('test_'.length) };
    });
}
