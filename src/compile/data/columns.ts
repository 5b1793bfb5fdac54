import type { Data } from '../../project/data.ts';
import type { ColumnProperties, Constraint } from '../../project/properties.ts';
import type { NodeDescription, ModelNode } from '../node.ts';

export function columnsData(columns: readonly ColumnProperties[]): Data {
  return Object.fromEntries(columns.map((column) => [column.name, columnData(column)]));
}

function columnData(column: ColumnProperties): Data {
  const { name, description, dataType, quote, meta, tags, constraints, granularity } = column;
  return {
    name,
    description,
    meta,
    data_type: dataType ?? null,
    constraints: constraints.map(constraintData),
    quote: quote ?? null,
    config: { meta, tags },
    tags,
    granularity: granularity ?? null,
    doc_blocks: [],
  };
}

function constraintData(constraint: Constraint): Data {
  const unset = {
    name: null,
    expression: null,
    warn_unenforced: true,
    warn_unsupported: true,
    to: null,
    to_columns: [],
  };
  return Object.assign({ type: constraint.type }, unset, constraint);
}

export function modelConstraintData(constraint: Constraint): Data {
  return { ...constraintData(constraint), columns: constraint.columns ?? [] };
}

/** By a constraint, or else by a column's tests. */
export function primaryKeyOf({ constraints, columns }: NodeDescription<ModelNode>): readonly string[] {
  const isKey = ({ type }: Constraint): boolean => type === 'primary_key';
  const tested = (name: string, among: readonly ColumnProperties[]): ColumnProperties[] =>
    among.filter(({ tests }) => tests.some(({ testName }) => testName === name));
  const unique = tested('unique', columns);
  const candidates = [columns.filter((column) => column.constraints.some(isKey)), tested('not_null', unique), unique];
  return constraints.find(isKey)?.columns ?? candidates.find(({ length }) => length > 0)?.map(({ name }) => name) ?? [];
}
