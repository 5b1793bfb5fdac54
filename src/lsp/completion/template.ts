import { CompletionItemKind, type CompletionItem } from 'vscode-languageserver';
import { isRelationNode } from '../../analyze/relations.ts';
import type { Macro } from '../../compile/compiler.ts';
import { BUILTINS } from '../../compile/context/builtins.ts';
import { varsOf } from '../../compile/context/variables.ts';
import type { RelationNode } from '../../compile/node.ts';
import { redact } from '../../diagnostics/secrets.ts';
import { repr } from '../../template/index.ts';
import { markdown, signatureOf } from '../hover.ts';
import type { Cursor } from '../places.ts';
import { scopeAt } from '../scope.ts';
import type { CallContext } from '../syntax/tags.ts';
import type { ProjectView } from '../view.ts';
import { settingItems, settingValues } from './settings.ts';
import { columnItems } from './sql.ts';

/** For an argument of `ref`, `source`, `var`, `doc` or `config`. Undefined anywhere else. */
export async function completeArgument(
  view: ProjectView,
  cursor: Cursor,
  call: CallContext,
): Promise<CompletionItem[] | undefined> {
  const { callee, keyword, openString } = call;
  const node = view.nodeAt(cursor.file, cursor.offset);
  if (callee === 'config' && keyword === undefined) {
    return openString === undefined ? settingItems(node?.kind ?? 'model', '=') : [];
  }
  const items =
    callee === 'config'
      ? await settingValues(keyword ?? '', () => selectedIn(view, cursor.file))
      : namesFor(view, cursor, call);
  const quoted = (item: CompletionItem): CompletionItem => ({ ...item, insertText: `'${item.label}'` });
  return openString === undefined
    ? items?.map((item) => (item.kind === CompletionItemKind.Keyword ? item : quoted(item)))
    : items;
}

/** The columns of the file's last select. */
async function selectedIn(view: ProjectView, file: Cursor['file']): Promise<CompletionItem[] | undefined> {
  const end = file.text.search(/\{%[-+]?\s*endsnapshot|$/);
  const scope = await scopeAt(view, { file: { ...file, text: `${file.text.slice(0, end)}\n` }, offset: end + 1 });
  return scope && columnItems(view, await scope.analyze(scope.select));
}

function namesFor(
  view: ProjectView,
  cursor: Cursor,
  { callee, strings: [first] }: CallContext,
): CompletionItem[] | undefined {
  const { project, graph, compiler } = view.workspace;
  const own = view.nodeAt(cursor.file, cursor.offset);
  const relations = graph.order.filter(isRelationNode);
  const sources = relations.filter((node) => node.kind === 'source');
  switch (callee) {
    case 'ref':
      return nodeItems(
        relations.filter(
          (node) => node.kind !== 'source' && node !== own && (first ?? node.packageName) === node.packageName,
        ),
      );
    case 'source':
      if (first !== undefined) return nodeItems(sources.filter(({ sourceName }) => sourceName === first));
      return [...new Set(sources.map(({ sourceName }) => sourceName))].map((label) => ({
        label,
        kind: CompletionItemKind.Module,
      }));
    case 'var': {
      const vars = first === undefined ? [...varsOf(project, own?.packageName ?? project.name)] : undefined;
      return vars?.map(([label, value]) => ({
        label,
        kind: CompletionItemKind.Variable,
        detail: redact(repr(value)).slice(0, 80),
      }));
    }
    case 'doc':
      return compiler.manifest.docs.map(({ name, text }) => ({
        label: name,
        kind: CompletionItemKind.Text,
        documentation: markdown(text),
      }));
    default:
      return undefined;
  }
}

/** The versions of a model are one item. */
export function nodeItems(nodes: readonly RelationNode[]): CompletionItem[] {
  return [...new Map(nodes.map((node) => [node.name, node])).values()].map(({ name, kind, config, description }) => ({
    label: name,
    kind: CompletionItemKind.Class,
    detail: kind === 'model' ? config.materialized : kind,
    documentation: description === '' ? undefined : markdown(description),
  }));
}

/** Macros, packages and wh's own names. `line` is what stands before the word. */
export function completeName(view: ProjectView, cursor: Cursor, line: string): CompletionItem[] {
  const { project } = view.workspace;
  const namespace = /(\w*)\.$/.exec(line)?.[1];
  // Those with two underscores are reached through dispatch, and tests through YAML.
  const callable = view.macros.filter(({ name, text }) => !name.includes('__') && /^\W*macro\b/.test(text));
  if (namespace !== undefined) {
    return callable
      .filter(({ packageName, inLibrary }) => packageName === namespace || (inLibrary && namespace === 'dbt'))
      .map(macroItem);
  }
  const home = view.nodeAt(cursor.file, cursor.offset)?.packageName;
  const bare = callable.filter(
    ({ packageName, inLibrary }) => inLibrary || packageName === project.name || packageName === home,
  );
  const items = [
    ...[...BUILTINS.keys()].map((label) => ({ label, kind: CompletionItemKind.Keyword })),
    ...project.packages
      .filter(({ role }) => role === 'installed')
      .map(({ name }) => ({ label: name, kind: CompletionItemKind.Module })),
    ...bare.toReversed().map(macroItem),
  ];
  return [...new Map<string, CompletionItem>(items.map((item) => [item.label, item])).values()];
}

export function macroItem(macro: Macro): CompletionItem {
  const { name, description } = macro;
  return {
    label: name,
    kind: CompletionItemKind.Function,
    detail: redact(signatureOf(macro)),
    documentation: description === '' ? undefined : markdown(description),
  };
}
