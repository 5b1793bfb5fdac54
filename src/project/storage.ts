import { listOf, type NodeConfig } from './config.ts';

/** How a node keeps its rows: one entry for each kind of model, and for the nodes that aren't models. */
export type Storage =
  | { readonly kind: 'view' | 'table' | 'ephemeral' | 'table function' }
  /** An incremental model in which running a day replaces the rows of that day. */
  | { readonly kind: 'daily'; readonly dayColumn: string }
  /** An incremental model with no column that says which day a row came from. */
  | { readonly kind: 'batches'; readonly appends: boolean }
  | { readonly kind: 'microbatch' }
  /** Its versions are dated by business day. */
  | { readonly kind: 'snapshot'; readonly strategy: 'changes' | 'full' }
  /** Its versions are dated by the clock, as in dbt. */
  | { readonly kind: 'clock snapshot' }
  | { readonly kind: 'external'; readonly dayColumn: string | undefined }
  /** Only a `{% materialization %}` block knows how to build it. */
  | { readonly kind: 'custom'; readonly dayColumn: string | undefined }
  /** A seed, or a source that wh loads. */
  | { readonly kind: 'loaded'; readonly dayColumn: string | undefined }
  /** A source that something else fills, or a node without rows. */
  | { readonly kind: 'none' };

/** The column that says which day a row of a dated source was loaded for. */
export const SOURCE_DAY_COLUMN = 'dt';

/** `materialized` is given where a `{% materialization %}` block leaves the work to one of wh's kinds. */
export function modelStorage(config: NodeConfig, materialized = config.materialized): Storage {
  const { day_column: dayColumn, strategy } = config;
  switch (materialized) {
    case 'view':
    case 'table':
    case 'ephemeral':
      return { kind: materialized };
    case 'table_function':
      return { kind: 'table function' };
    case 'external':
      return { kind: 'external', dayColumn };
    case 'snapshot':
      return strategy === 'changes' || strategy === 'full'
        ? { kind: 'snapshot', strategy }
        : { kind: 'clock snapshot' };
    case 'incremental':
      if (dayColumn !== undefined) return { kind: 'daily', dayColumn };
      return config.incremental_strategy === 'microbatch' ? { kind: 'microbatch' } : batches(config);
    default:
      return { kind: 'custom', dayColumn };
  }
}

function batches({ incremental_strategy: strategy, unique_key, partition_by }: NodeConfig): Storage {
  return { kind: 'batches', appends: strategy === 'append' || listOf(unique_key ?? partition_by).length === 0 };
}

/** The column in which each row carries its day, if there is one. */
export function dayColumnOf(storage: Storage): string | undefined {
  return 'dayColumn' in storage ? storage.dayColumn : undefined;
}

/** Whether the node is nothing but its select, which can then be read for any day without being stored. */
export function isPureSelect({ kind }: Storage): boolean {
  return kind === 'view' || kind === 'table' || kind === 'ephemeral';
}

/** Whether `is_incremental()` is true once the table exists. */
export function isIncremental({ kind }: Storage): boolean {
  return kind === 'daily' || kind === 'batches' || kind === 'microbatch';
}

export function isSnapshot({ kind }: Storage): boolean {
  return kind === 'snapshot' || kind === 'clock snapshot';
}

/** Whether what the table says of a day builds on the days before it, where a daily table keeps its days apart. */
export function accumulates({ kind }: Storage): boolean {
  return kind === 'snapshot' || kind === 'batches';
}
