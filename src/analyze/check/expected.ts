import { labelOf, type ModelNode, type RelationNode } from '../../compile/node.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { locate } from '../../diagnostics/location.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { findColumn } from '../../engine/relation.ts';
import { listOf } from '../../project/config.ts';
import { locatePlace } from '../../project/place.ts';
import { locateSetting } from '../../project/resolve-config.ts';
import { dayColumnOf } from '../../project/storage.ts';
import { bareName } from '../../sql/quote.ts';
import type { ColumnSet, NodeAnalysis } from '../node-analysis.ts';
import { marksOf, type PersonalMark } from '../../graph/marks.ts';
import { isRelationNode } from '../relations.ts';
import { shapeOfType, type TypeShape } from '../trace/shape.ts';

/** Documented columns, and fields of structs, that the table lacks. */
export function checkDocumented(
  node: RelationNode,
  { columns, complete }: ColumnSet,
  documented = node.columns,
): Diagnostic[] {
  if (!complete) return [];
  return documented.flatMap(({ name, place }) => {
    const [head = '', ...fields] = bareName(name).split('.');
    const column = findColumn(columns, head);
    if (findColumn(columns, bareName(name)) || (column && (!column.type || mayHave(shapeOfType(column.type), fields))))
      return [];
    return {
      code: 'unknown-documented-column',
      message: `The column "${name}" is documented, but ${labelOf(node)} has no such ${column ? 'field' : 'column'}.`,
      hint: column ? `The type of ${column.name} is ${column.type}.` : hintFor(name, columns),
      location: locatePlace(place, 'name'),
    };
  });
}

/** A mark on a column that doesn't exist guards nothing, and is most likely meant for one that does. */
export function strayMarks(analysis: NodeAnalysis, counts: (mark: PersonalMark) => boolean): Diagnostic[] {
  const { node } = analysis;
  const marked = marksOf(node)
    .filter(counts)
    .map(({ column }) => column);
  return isRelationNode(node) ? checkDocumented(node, analysis, marked) : [];
}

/** Anything but a struct may be JSON or a map, whose keys aren't in its type. */
function mayHave(shape: TypeShape | undefined, [first, ...rest]: readonly string[]): boolean {
  if (first === undefined || !shape || shape.kind === 'scalar') return true;
  if (shape.kind === 'list') return mayHave(shape.item, [first, ...rest]);
  const field = findColumn(shape.fields, first);
  return field !== undefined && mayHave(field.shape, rest);
}

const PLAIN_NAME = /^\s*(?:[\p{L}_][\p{L}\p{N}_]*|"[^"]+"|`[^`]+`)\s*$/u;
/** As in `check_cols: all` and `updated_at: current_timestamp`. */
const KEYWORD = /^(?:all|current_\w+)$/i;

/** Settings that name a column which the select lacks. One that is an expression, as dbt allows, is left to the run. */
export function checkColumnSettings(node: ModelNode, selected: ColumnSet, stored: ColumnSet): Diagnostic[] {
  if (!selected.complete) return [];
  const columns = [...selected.columns, ...(dayColumnOf(node.storage) === undefined ? [] : stored.columns)];
  return settingsThatNameColumns(node).flatMap((setting) => {
    const names = listOf(node.config[setting]).flatMap((text) => (text.includes('(') ? [] : text.split(',')));
    return names
      .filter((name) => PLAIN_NAME.test(name) && !KEYWORD.test(name) && !findColumn(columns, bareName(name)))
      .map((name) => ({
        code: 'missing-column',
        message: `${setting} names "${bareName(name)}", but ${labelOf(node)} selects no such column.`,
        hint: hintFor(bareName(name), columns),
        location: locateSetting(node.config, setting) ?? locate(node.file, node.offset),
      }));
  });
}

type ColumnSetting =
  | 'unique_key'
  | 'partition_by'
  | 'order_by'
  | 'deleted_flag'
  | 'updated_at'
  | 'check_cols'
  | 'event_time'
  | 'merge_update_columns';

function settingsThatNameColumns(node: ModelNode): readonly ColumnSetting[] {
  switch (node.storage.kind) {
    case 'snapshot':
      return ['unique_key', 'order_by', 'deleted_flag'];
    case 'clock snapshot':
      return ['unique_key', 'updated_at', 'check_cols'];
    case 'daily':
    case 'batches':
    case 'microbatch':
      return ['unique_key', 'partition_by', 'order_by', 'event_time', 'merge_update_columns'];
    case 'table':
    case 'external':
      return ['partition_by'];
    default:
      return [];
  }
}

function hintFor(name: string, columns: ColumnSet['columns']): string {
  const names = [...new Set(columns.map((column) => column.name))];
  return didYouMean(name, names) ?? `Its columns are ${names.join(', ')}.`;
}
