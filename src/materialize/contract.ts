import type { ModelNode } from '../compile/node.ts';
import { WhError, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { locate } from '../diagnostics/location.ts';
import { findColumn, type Column } from '../engine/relation.ts';
import { locatePlace } from '../project/place.ts';
import type { ColumnProperties, Constraint } from '../project/properties.ts';
import type { Build } from './build.ts';

const CODE = 'broken-contract';
const HINT = 'Change the select, or the columns in the contract.';

/**
 * For a model whose contract is enforced, checks that `select` gives exactly the declared columns and types, and
 * gives the table's column and constraint definitions.
 */
export async function contractDefinitions(build: Build<ModelNode>, select: string): Promise<string[] | undefined> {
  const { node, session } = build;
  if (!node.config.contract?.enforced) return undefined;
  const breaches = findBreaches(node, await declaredColumns(build), await session.describe(select));
  if (breaches.length > 0) throw new WhError(breaches);

  const definitions: string[] = [];
  for (const column of node.columns) {
    const parts = [session.dialect.quoteName(column.name), declaredType(build, column)];
    for (const constraint of column.constraints) parts.push(await columnConstraint(build, constraint));
    definitions.push(parts.join(' ').trim());
  }
  for (const constraint of node.constraints) definitions.push(...(await tableConstraint(build, constraint)));
  return definitions;
}

function declaredType({ node, session }: Build<ModelNode>, { name, dataType, place }: ColumnProperties): string {
  if (dataType === undefined) {
    throw new WhError({
      code: CODE,
      message: `The contract of ${node.name} gives no type for ${name}.`,
      hint: 'Add data_type to the column.',
      location: locatePlace(place),
    });
  }
  return node.config.contract?.alias_types === false ? dataType : session.dialect.typeName(dataType);
}

/** The database is asked, since only it knows that `int` and `integer` are one type. */
async function declaredColumns(build: Build<ModelNode>): Promise<Column[]> {
  const { node, session } = build;
  const casts = node.columns.map(
    (column) => `cast(null as ${declaredType(build, column)}) as ${session.dialect.quoteName(column.name)}`,
  );
  return casts.length === 0 ? [] : session.describe(`select ${casts.join(', ')}`);
}

function findBreaches(node: ModelNode, declared: readonly Column[], given: readonly Column[]): Diagnostic[] {
  const unmet = node.columns.flatMap(({ name, place }): Diagnostic[] => {
    const wanted = findColumn(declared, name)?.type;
    const found = findColumn(given, name)?.type;
    if (found === wanted) return [];
    const gives = found === undefined ? 'has no such column' : `gives ${found}`;
    const message = `The contract of ${node.name} has ${name} as ${wanted}, but its select ${gives}.`;
    return [{ code: CODE, message, hint: HINT, location: locatePlace(place) }];
  });
  const undeclared = given
    .filter(({ name }) => !findColumn(declared, name))
    .map(({ name, type }): Diagnostic => ({
      code: CODE,
      message: `The select of ${node.name} gives ${name} (${type}), which its contract lacks.`,
      hint: HINT,
      location: locate(node.file, node.offset),
    }));
  return [...unmet, ...undeclared];
}

async function columnConstraint(build: Build<ModelNode>, constraint: Constraint): Promise<string> {
  const { type, expression = '' } = constraint;
  if (type === 'custom') return expression;
  if (type === 'check') return expression && `check (${expression})`;
  if (type === 'foreign_key') return references(build, constraint);
  return `${type.replace('_', ' ')} ${expression}`.trim();
}

async function tableConstraint(build: Build<ModelNode>, constraint: Constraint): Promise<string[]> {
  const { type, name, columns = [] } = constraint;
  // SQL has NOT NULL for columns only, and dbt passes over it here too.
  if (type === 'not_null') return [];
  const list = `(${columns.join(', ')})`;
  let text = await columnConstraint(build, constraint);
  if (type === 'foreign_key') text = `foreign key ${list} ${text}`;
  if (type === 'unique' || type === 'primary_key') text = `${text} ${list}`;
  return text === '' ? [] : [name === undefined ? text : `constraint ${name} ${text}`];
}

async function references(build: Build<ModelNode>, { to, to_columns, expression = '' }: Constraint): Promise<string> {
  const { node, compiler, renderOptions } = build;
  if (to === undefined || to_columns === undefined) return `references ${expression}`;
  // A foreign key can't cross databases, and DuckDB refuses one that names any.
  const table = await compiler.renderInline(`{{ ${to}.include(database=false) }}`, renderOptions, node);
  return `references ${table.sql} (${to_columns.join(', ')})`;
}
