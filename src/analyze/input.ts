import type { SeedNode, SourceNode } from '../compile/node.ts';
import type { ScratchColumn } from '../engine/duckdb/scratch.ts';
import { findColumn } from '../engine/relation.ts';
import { SqlError } from '../engine/sql-error.ts';
import type { Context } from './context.ts';
import { checkDocumented } from './expected.ts';
import { bareName, type Columns, type Finding } from './finding.ts';
import { marksOf } from './marks.ts';
import { tracedColumns } from './select.ts';
import { CONSTANT } from './sql/value.ts';
import { tableOf } from './trace.ts';
import { uncheckedBecause } from './verdict.ts';

const DAY_COLUMN = { name: 'dt', type: 'DATE' };

/** Learns the columns of a seed or a source, and leaves an empty table for its readers. */
export async function analyzeInput(context: Context, node: SeedNode | SourceNode): Promise<Finding> {
  const owner = context.relations.ownerOf(node);
  const shared = owner === node ? undefined : await context.findingFor(node, owner);
  const exposed = marksOf(node).length > 0 || (owner !== node && (shared?.exposed ?? true));
  if (shared && (shared.complete || node.columns.length === 0)) {
    const { columns, rest } = tracedColumns(tableOf(shared));
    const same = {
      columns: columns.map((column) => ({ ...column, type: findColumn(shared.columns, column.name)?.type })),
      rest,
      complete: shared.complete,
    };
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
  const found: Columns = { columns, rest: actual ? undefined : CONSTANT, complete };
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
  { scratch }: Context,
  { relation }: SeedNode | SourceNode,
  columns: readonly ScratchColumn[],
): Promise<ScratchColumn[]> {
  const keptTypes = (await scratch.declare(relation, columns)) && columns.length > 0;
  const described = keptTypes ? await scratch.describe(`from ${scratch.nameOf(relation)}`) : [];
  return columns.map(({ name, type }) => ({ name, type: type && findColumn(described, name)?.type }));
}

async function actualColumns(
  context: Context,
  node: SeedNode | SourceNode,
): Promise<readonly ScratchColumn[] | undefined> {
  const { scratch } = context;
  if (node.kind === 'source' && node.table.externalLocation !== undefined) {
    return scratch.describe(`from ${node.table.externalLocation}`).catch((error: unknown) => {
      if (error instanceof SqlError) return undefined;
      throw error;
    });
  }
  const hasFiles = node.kind === 'seed' || node.origin === 'files';
  const inFiles =
    hasFiles && (await scratch.withSession((session) => context.columnsInFiles(node, context.isDaily(node), session)));
  if (inFiles) return inFiles;
  const stored = await context.describeTable?.(node.relation);
  // A table that is about to be loaded may gain a column, and that one may be marked.
  return stored && [...stored, ...declaredColumns(node).filter(({ name }) => !findColumn(stored, name))];
}

/** `data.name` is a field of `data` if that is declared too, and a column if it has a type. Otherwise it could be either. */
function declaredColumns(node: SeedNode | SourceNode): ScratchColumn[] {
  const documented = node.columns.map(({ name, dataType }) => ({ name: bareName(name), type: dataType }));
  const extracted = node.kind === 'source' ? (node.table.settings.only_columns ?? []) : [];
  const columns = documented.flatMap(({ name, type }) => {
    const [head = name] = name.split('.');
    if (head === name) return [{ name, type }];
    if (findColumn(documented, head)) return [];
    return [{ name, type }, ...(type ? [] : [{ name: head, type: undefined }])];
  });
  const all = [...columns, ...extracted.map((name) => ({ name, type: undefined }))];
  return all.filter((column) => findColumn(all, column.name) === column);
}

/** Who gives every declared column a type is taken to have declared them all, unless a server has the last word. */
function isFullyDeclared(node: SeedNode | SourceNode, declared: readonly ScratchColumn[]): boolean {
  if (node.kind === 'seed') return false;
  if (node.origin === 'mysql') return node.table.settings.only_columns !== undefined;
  return declared.length > 0 && declared.every(({ type }) => type !== undefined);
}
