import type { SeedNode, SourceNode } from '../../compile/node.ts';
import type { BinderColumn } from '../../engine/binder.ts';
import { findColumn } from '../../engine/relation.ts';
import { DELETED_COLUMN, marksDeletions } from '../../project/source-settings.ts';
import { bareName } from '../../sql/quote.ts';
import { checkDocumented } from '../check/expected.ts';
import type { AnalysisContext } from '../context.ts';
import { uncheckedBecause, type ColumnSet, type NodeAnalysis } from '../node-analysis.ts';
import { marksOf } from '../../graph/marks.ts';
import { CONSTANT } from '../trace/value.ts';
import { columnsInFiles } from './files.ts';
import { tableOf, tracedColumns } from './trace.ts';

const DAY_COLUMN = { name: 'dt', type: 'DATE' };

/** Learns the columns of a seed or a source, and leaves an empty table for its readers. */
export async function analyzeInput(context: AnalysisContext, node: SeedNode | SourceNode): Promise<NodeAnalysis> {
  const owner = context.relations.ownerOf(node);
  const shared = owner === node ? undefined : await context.analysisFor(node, owner);
  const exposed = marksOf(node).length > 0 || (owner !== node && (shared?.exposed ?? true));
  if (shared && (shared.complete || node.columns.length === 0)) {
    const typeOf = (name: string): string | undefined => findColumn(shared.columns, name)?.type;
    const same = { ...tracedColumns(tableOf(shared), typeOf), complete: shared.complete };
    return { node, ...same, errors: shared.rest ? [] : checkDocumented(node, same), exposed };
  }

  const actual = await actualColumns(context, node);
  const listed = actual ?? declaredColumns(node);
  const complete = actual !== undefined || isFullyDeclared(node, listed);
  const all = context.isDaily(node)
    ? [...listed.filter(({ name }) => name.toLowerCase() !== DAY_COLUMN.name), DAY_COLUMN]
    : listed;
  const columns = (owner === node ? await declare(context, node, all) : all).map((column) => ({
    ...column,
    value: CONSTANT,
  }));
  const found: ColumnSet = { columns, rest: actual ? undefined : CONSTANT, complete };
  const isUnread = node.kind === 'seed' && !actual;
  const unchecked = isUnread
    ? uncheckedBecause(node, "its file can't be loaded.", {
        hint: 'wh seed tells why.',
        location: { file: node.file.path },
      })
    : undefined;
  return { node, ...found, errors: checkDocumented(node, found), unchecked, exposed };
}

/** Gives the types as DuckDB spells them. */
async function declare(
  { binder }: AnalysisContext,
  { relation }: SeedNode | SourceNode,
  columns: readonly BinderColumn[],
): Promise<BinderColumn[]> {
  const keptTypes = (await binder.declare(relation, columns)) && columns.length > 0;
  const described = keptTypes ? await binder.bind(`from ${binder.engine.dialect.relationName(relation)}`) : undefined;
  return columns.map(({ name, type }) => ({ name, type: type && findColumn(described?.columns ?? [], name)?.type }));
}

async function actualColumns(
  context: AnalysisContext,
  node: SeedNode | SourceNode,
): Promise<readonly BinderColumn[] | undefined> {
  const { binder } = context;
  if (node.kind === 'source' && node.table.externalLocation !== undefined) {
    return (await binder.bind(`from ${node.table.externalLocation}`)).columns;
  }
  const hasFiles = node.kind === 'seed' || node.origin === 'files';
  const inFiles = hasFiles && (await binder.withSession((session) => columnsInFiles(context, node, session)));
  if (inFiles) return inFiles;
  const stored = await context.describeTable?.(node.relation);
  // A table that is about to be loaded may gain a column, and that one may be marked.
  return stored && [...stored, ...declaredColumns(node).filter(({ name }) => !findColumn(stored, name))];
}

/** `data.name` is a field of `data` if that is declared too, and a column if it has a type. Otherwise it could be either. */
function declaredColumns(node: SeedNode | SourceNode): BinderColumn[] {
  const documented = node.columns.map(({ name, dataType }) => ({ name: bareName(name), type: dataType }));
  const extracted = node.kind === 'source' ? (node.table.settings.only_columns ?? []) : [];
  const columns = documented.flatMap(({ name, type }) => {
    const [head = name] = name.split('.');
    if (head === name) return [{ name, type }];
    if (findColumn(documented, head)) return [];
    return [{ name, type }, ...(type ? [] : [{ name: head, type: undefined }])];
  });
  const flag =
    node.kind === 'source' && marksDeletions(node.table.settings) ? [{ name: DELETED_COLUMN, type: 'BOOLEAN' }] : [];
  const all = [...columns, ...extracted.map((name) => ({ name, type: undefined })), ...flag];
  return all.filter((column) => findColumn(all, column.name) === column);
}

/** Who gives every declared column a type is taken to have declared them all, unless a server has the last word. */
function isFullyDeclared(node: SeedNode | SourceNode, declared: readonly BinderColumn[]): boolean {
  if (node.kind === 'seed') return false;
  if (node.origin === 'database') return node.table.settings.only_columns !== undefined;
  return declared.length > 0 && declared.every(({ type }) => type !== undefined);
}
