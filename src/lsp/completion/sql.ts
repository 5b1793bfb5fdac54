import { CompletionItemKind, type CompletionItem } from 'vscode-languageserver';
import type { NodeAnalysis } from '../../analyze/node-analysis.ts';
import { isRelationNode } from '../../analyze/relations.ts';
import { labelOf } from '../../compile/node.ts';
import { callOf } from '../../compile/written-calls.ts';
import { markdown } from '../hover.ts';
import type { Cursor } from '../places.ts';
import { scopeAt, type Scope } from '../scope.ts';
import { descriptionIn } from '../symbols/column-facts.ts';
import { nameIn } from '../syntax/names.ts';
import type { ProjectView } from '../view.ts';

const QUALIFIER = /(?:(?:[\p{L}_][\p{L}\p{N}_]*|"[^"]+"|`[^`]+`)\.)+$/u;
/** The clauses in which the aliases of the select list may be used. */
const SEES_ALIASES = new Set(['where', 'group', 'having', 'qualify', 'order']);

/** `before` is the text of the line up to the word. */
export async function completeSql(view: ProjectView, cursor: Cursor, before: string): Promise<CompletionItem[]> {
  const outsideStrings = before.replaceAll(/'[^']*'|"[^"]*"|\{\{.*?\}\}/g, '');
  if (/--|'|\d\.$/.test(outsideStrings.replace(QUALIFIER, ''))) return [];
  const scope = await scopeAt(view, cursor);
  if (!scope) return [];
  const qualifier = QUALIFIER.exec(before)?.[0].slice(0, -1);
  if (qualifier !== undefined) return columnItems(view, await scope.analyze(scope.selectUnder(qualifier)));
  if (scope.clause === 'from' && /\b(?:from|join)\s+$/i.test(cursor.file.text.slice(0, cursor.offset).slice(-200))) {
    return tableItems(view, scope);
  }

  const { tables } = scope;
  const ofTables = await Promise.all(
    tables.map(async ({ name, select }) => columnItems(view, await scope.analyze(select), name)),
  );
  const own = SEES_ALIASES.has(scope.clause ?? '') ? await scope.analyze(scope.select) : undefined;
  const aliases = own?.columns.filter(({ definitions = [] }) =>
    definitions.some((definition) => 'alias' in definition),
  );
  const columns = ofTables.flat();
  const isNew = ({ label }: CompletionItem): boolean => !columns.some((column) => column.label === label);
  return [
    // A name that two tables have needs its table's.
    ...ofTables.flatMap((items, at) =>
      items.map((item) => {
        const isAmbiguous = columns.filter(({ label }) => label === item.label).length > 1 && tables[at]?.name;
        return isAmbiguous
          ? { ...item, insertText: `${nameIn(view.workspace, scope.node, tables[at]?.name ?? '')}.${item.insertText}` }
          : item;
      }),
    ),
    ...(own && aliases ? columnItems(view, { ...own, columns: aliases }).filter(isNew) : []),
    ...tables
      .filter(({ name }) => name !== '')
      .map(({ name }) => ({ label: name, kind: CompletionItemKind.Struct, sortText: `z${name}` })),
  ];
}

/** In the order of the table. */
export function columnItems(view: ProjectView, { node, columns }: NodeAnalysis, table?: string): CompletionItem[] {
  const analyses = view.analysis.latest();
  return columns
    .filter(({ name }) => name !== '_wh_unknown' && name !== 'NULL')
    .map((column, index) => {
      const description = descriptionIn(analyses, column);
      return {
        label: column.name,
        kind: CompletionItemKind.Field,
        detail: column.type,
        labelDetails: table ? { description: table } : undefined,
        documentation: description === undefined ? undefined : markdown(description),
        sortText: String(index).padStart(5, '0'),
        insertText: nameIn(view.workspace, node, column.name),
      };
    });
}

function tableItems({ workspace }: ProjectView, { cteNames }: Scope): CompletionItem[] {
  return [
    ...cteNames.map((label) => ({ label, kind: CompletionItemKind.Struct, detail: 'CTE', sortText: `0${label}` })),
    ...workspace.graph.order.filter(isRelationNode).map((node) => ({
      label: labelOf(node),
      kind: CompletionItemKind.Class,
      detail: node.kind,
      insertText: `{{ ${callOf(node)} }}`,
    })),
  ];
}
