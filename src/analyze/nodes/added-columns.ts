import type { ModelNode } from '../../compile/node.ts';
import { findColumn } from '../../engine/relation.ts';
import { listOf } from '../../project/config.ts';
import { bareName } from '../../sql/quote.ts';
import type { ColumnSet, AnalyzedColumn } from '../node-analysis.ts';
import { sameName } from '../trace/table.ts';
import { CONSTANT } from '../trace/value.ts';

/** The columns of a model's table, which aren't quite those of its select. */
export function columnsOfTable(node: ModelNode, selected: ColumnSet, hasOwnMaterialization: boolean): ColumnSet {
  const { config } = node;
  const steering = node.storage.kind === 'snapshot' ? [...listOf(config.order_by), ...listOf(config.deleted_flag)] : [];
  const kept = selected.columns.filter(({ name }) => !steering.some((other) => sameName(bareName(other), name)));
  const added = addedColumns(node, selected).filter(({ name }) => !findColumn(kept, name));
  const mayGainMore = hasOwnMaterialization || config.post_hook.some(({ sql }) => /\balter\s+table\b/i.test(sql));
  return {
    columns: [...kept, ...added],
    rest: selected.rest,
    complete: selected.complete && !mayGainMore,
  };
}

function addedColumns(node: ModelNode, selected: ColumnSet): AnalyzedColumn[] {
  const { config } = node;
  const column = (name: string, type: string): AnalyzedColumn => ({ name, type, value: CONSTANT });
  if (node.storage.kind === 'snapshot') {
    return [...new Set(['start_date', 'end_date', ...listOf(config.partition_by)])].map((name) => column(name, 'DATE'));
  }
  if (node.storage.kind === 'daily' || node.storage.kind === 'external')
    return listOf(node.storage.dayColumn).map((name) => column(name, 'DATE'));
  if (node.storage.kind !== 'clock snapshot') return [];
  const named = (name: string): string => config.snapshot_meta_column_names?.[name] ?? name;
  const time = findColumn(selected.columns, config.updated_at ?? '') ?? column('', 'TIMESTAMP');
  return [
    column(named('dbt_scd_id'), 'VARCHAR'),
    ...['dbt_updated_at', 'dbt_valid_from', 'dbt_valid_to'].map((name) => ({ ...time, name: named(name) })),
    ...(config.hard_deletes === 'new_record' ? [column(named('dbt_is_deleted'), 'VARCHAR')] : []),
  ];
}
