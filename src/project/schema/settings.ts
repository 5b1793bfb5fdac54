import * as z from 'zod';
import type { ResourceKind } from '../config.ts';
import { readingShape } from '../source-settings.ts';
import { once, optional, quotingSchema, values } from './values.ts';

export interface Setting {
  readonly schema: z.ZodType;
  readonly kinds: readonly ResourceKind[];
  readonly description: string;
  /** Other adapters of dbt may use the same name for something of another shape. */
  readonly isOurs: boolean;
}

type Group = Readonly<Record<string, readonly [schema: z.ZodType, description: string]>>;

const MODELS = ['model', 'snapshot', 'analysis'] as const;
const STORED = [...MODELS, 'seed'] as const;
const ALL = [...STORED, 'source', 'test', 'unit_test', 'exposure'] as const;
const OURS = new Set([
  'dialect',
  'day_column',
  'partition_by',
  'order_by',
  'deleted_flag',
  'format',
  'options',
  'location',
  'indexes',
  'parameters',
]);

/** Every setting that a node can have, by name. */
export const settings = once((): ReadonlyMap<string, Setting> => {
  const { text, flag, oneOrMany, mapping, count } = values();
  const groups: [readonly ResourceKind[], Group][] = [
    [
      ALL,
      {
        enabled: [flag, 'False leaves the node out of the project.'],
        tags: [oneOrMany, 'Labels to select by. They add up across layers.'],
        meta: [mapping, 'Anything of your own, for macros and the documentation.'],
      },
    ],
    [
      [...STORED, 'test'],
      {
        materialized: [text, 'view, table, incremental, snapshot, ephemeral, external, or one of your own.'],
        database: [text, "The database, if it isn't the target's."],
        schema: [text, "Added to the target's schema."],
        alias: [text, "The name in the database, if it isn't the node's."],
        group: [text, 'The group that owns the node.'],
        sql_header: [text, 'SQL to run just before the select.'],
      },
    ],
    [
      [...STORED, 'source'],
      {
        event_time: [text, 'The column that says when a row happened, for microbatch models.'],
        allow_pii: [flag, 'The node may hold unmasked personal data.'],
      },
    ],
    [
      ['model', 'source'],
      {
        keep_days: [
          count.refine((days) => days > 0, 'Keep at least one day'),
          'How many of its latest days a dated source or a daily model keeps.',
        ],
      },
    ],
    [STORED, storedSettings()],
    [MODELS, { ...incrementalSettings(), ...snapshotSettings(), ...externalSettings() }],
    [
      MODELS,
      {
        renamed_columns: [
          z.record(text, text).refine(renamesEachOnce, 'A name can be an old one or a new one, but not both'),
          'For each former name of a column, its name now. The stored rows keep their values under that.',
        ],
      },
    ],
    [MODELS, { dialect: [z.enum(['hive', 'native']), "Whether the select is HiveQL, or the engine's own SQL."] }],
    [['model'], { parameters: [oneOrMany, 'The parameters of a table function.'] }],
    [['seed'], seedSettings()],
    [['seed', 'model'], { delimiter: [readingShape.delimiter, 'What separates the fields of a CSV file.'] }],
    [['test'], testSettings()],
    [['source'], sourceSettings()],
  ];
  return new Map(
    groups.flatMap(([kinds, group]) =>
      Object.entries(group).map(([name, [schema, description]]) => [
        name,
        { schema, kinds, description, isOurs: OURS.has(name) },
      ]),
    ),
  );
});

/** Other spellings of settings. */
export const SYNONYMS: ReadonlyMap<string, string> = new Map([
  ['pre-hook', 'pre_hook'],
  ['post-hook', 'post_hook'],
  ['predicates', 'incremental_predicates'],
]);

/** After a swap or a chain of names, a table wouldn't show whether it has been renamed yet. */
function renamesEachOnce(renames: Readonly<Record<string, string>>): boolean {
  const former = new Set(Object.keys(renames).map((name) => name.toLowerCase()));
  return Object.values(renames).every((name) => !former.has(name.toLowerCase()));
}

function storedSettings(): Group {
  const { text, flag, oneOrMany } = values();
  const hook = z.union([text, z.object({ sql: text, transaction: flag.optional() })]);
  const hooks = z.union([hook, z.array(hook)]);
  return {
    renamed_from: [text, 'The name that the node had. Its table and history are carried over from there.'],
    pre_hook: [hooks, 'SQL to run before the node is built.'],
    post_hook: [hooks, 'SQL to run after the node is built.'],
    persist_docs: [
      z.strictObject({ relation: flag.optional(), columns: flag.optional() }),
      'Which descriptions become comments in the database.',
    ],
    indexes: [
      z.array(z.strictObject({ columns: z.array(text), unique: flag.optional() })),
      'The indexes to create on the table.',
    ],
    full_refresh: [flag, 'Always, or never, rebuild from nothing, whatever --full-refresh says.'],
    contract: [
      z.strictObject({ enforced: flag.optional(), alias_types: flag.optional() }),
      'With enforced: true, the columns must be the documented ones.',
    ],
    grants: [z.record(text, oneOrMany.nullable()), 'For each privilege, who has it.'],
    docs: [z.strictObject(optional({ show: flag, node_color: text })), 'How the documentation shows the node.'],
    access: [z.enum(['private', 'protected', 'public']), 'Who may ref the model: its group, its package or anyone.'],
  };
}

function incrementalSettings(): Group {
  const { text, oneOrMany, count, flag, mapping } = values();
  return {
    day_column: [text, "Makes an incremental model daily: the column that holds each row's day."],
    lookback: [z.union([count, z.literal('all')]), "How many of its parents' earlier days, or batches, a day reads."],
    unique_key: [oneOrMany, 'The columns that identify a row.'],
    incremental_strategy: [text, 'append, merge, delete+insert, insert_overwrite or microbatch.'],
    on_schema_change: [
      z.enum(['ignore', 'fail', 'append_new_columns', 'sync_all_columns']),
      "What happens when the select's columns are no longer the table's.",
    ],
    incremental_predicates: [oneOrMany, 'Conditions that limit which stored rows are matched.'],
    merge_update_columns: [oneOrMany, 'The only columns that a merge updates.'],
    merge_exclude_columns: [oneOrMany, 'Columns that a merge never updates.'],
    merge_update_condition: [oneOrMany, 'What a matched row must meet to be updated.'],
    merge_insert_condition: [oneOrMany, 'What a new row must meet to be added.'],
    merge_update_set_expressions: [mapping, 'For each of these columns, the SQL that a merge updates it with.'],
    merge_on_using_columns: [z.array(text), 'The columns that a merge matches by, in place of unique_key.'],
    merge_clauses: [mapping, "A merge's own when_matched and when_not_matched clauses."],
    partition_by: [oneOrMany, 'The columns that divide the table into partitions.'],
    begin: [text, 'When the first batch of a microbatch model starts.'],
    batch_size: [z.enum(['hour', 'day', 'month', 'year']), 'The length of a batch.'],
    concurrent_batches: [flag, 'Whether batches may run at the same time. wh runs them in order.'],
  };
}

function snapshotSettings(): Group {
  const { text, flag, oneOrMany } = values();
  const names = {
    dbt_valid_from: text,
    dbt_valid_to: text,
    dbt_scd_id: text,
    dbt_updated_at: text,
    dbt_is_deleted: text,
  };
  return {
    strategy: [text, 'How a snapshot finds changes: changes, full, timestamp or check.'],
    order_by: [oneOrMany, "The column that picks a key's last change of the day."],
    deleted_flag: [text, 'A boolean column that ends a key.'],
    updated_at: [text, 'The column that says when a row last changed.'],
    check_cols: [oneOrMany, 'The columns to compare, or all.'],
    hard_deletes: [z.enum(['ignore', 'invalidate', 'new_record']), 'What happens to a key that is gone.'],
    invalidate_hard_deletes: [flag, 'The older spelling of hard_deletes: invalidate.'],
    dbt_valid_to_current: [text, 'SQL for the dbt_valid_to of current rows, in place of NULL.'],
    snapshot_meta_column_names: [z.strictObject(names).partial(), 'Other names for the dbt_ columns.'],
    target_schema: [text, "A snapshot's exact schema."],
    target_database: [text, "A snapshot's database."],
  };
}

function externalSettings(): Group {
  const { text, mapping } = values();
  return {
    location: [text, 'The file or folder that an external model is written to.'],
    format: [text, 'parquet, csv or json.'],
    options: [mapping, "Options of DuckDB's COPY."],
    csv_read_options: [mapping, 'Options of read_csv, for the view on the file.'],
    json_read_options: [mapping, 'Options of read_json, for the view on the file.'],
    parquet_read_options: [mapping, 'Options of read_parquet, for the view on the file.'],
  };
}

function seedSettings(): Group {
  const { text, flag } = values();
  return {
    ...Object.fromEntries(
      Object.entries(readingShape).map(([name, schema]) => [name, [schema, schema.description ?? '']]),
    ),
    column_types: [z.record(text, text), 'The type of each named column.'],
    quote_columns: [flag, 'As in dbt. wh always quotes column names, which gives the same table.'],
  };
}

function testSettings(): Group {
  const { text, flag, count } = values();
  const lowerCase = (value: unknown): unknown => (typeof value === 'string' ? value.toLowerCase() : value);
  return {
    severity: [z.preprocess(lowerCase, z.enum(['error', 'warn'])), 'Whether a failure stops anything.'],
    where: [text, 'A condition that limits the rows tested.'],
    limit: [count, 'The most failing rows to read.'],
    fail_calc: [text, 'The SQL that counts failures; count(*) by default.'],
    warn_if: [text, 'When the count is a warning; != 0 by default.'],
    error_if: [text, 'When the count is an error; != 0 by default.'],
    store_failures: [flag, 'Keeps the failing rows in a table.'],
    store_failures_as: [z.enum(['table', 'view', 'ephemeral']), 'How the failing rows are kept.'],
  };
}

function sourceSettings(): Group {
  const { text } = values();
  return {
    quoting: [quotingSchema(), 'Which parts of the name are quoted.'],
    freshness: [freshnessSchema(), 'How old the newest row may be.'],
    loaded_at_field: [text, 'The column that says when a row arrived.'],
    loaded_at_query: [text, 'A select of the time of the last load.'],
    external_location: [text, 'A file, or a call such as read_csv(...), to read in place of a table.'],
    formatter: [z.enum(['newstyle', 'oldstyle', 'template']), 'How external_location spells its placeholders.'],
  };
}

function freshnessSchema(): z.ZodType {
  const { text, count, mapping } = values();
  const limit = z.strictObject(optional({ count, period: z.enum(['minute', 'hour', 'day']) }));
  return z.strictObject(optional({ warn_after: limit, error_after: limit, filter: text, build_after: mapping }));
}
