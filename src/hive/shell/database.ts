export type Row = readonly (string | null)[];

/** The DuckDB database that `wh hive` works on, through one connection. Every column that is asked for is a varchar. */
export interface HiveDatabase {
  /** DuckDB's name for it, which is the file's. */
  readonly name: string;
  readonly isWritable: boolean;
  rows(sql: string, parameters?: readonly string[]): Promise<Row[]>;
  /** The rows of a large result, some at a time. */
  batches(sql: string): AsyncIterable<readonly Row[]>;
  /** Whether `wh run` builds this table, so that a write from here would make its ledger wrong. */
  isBuiltByWh(schema: string, table: string): Promise<boolean>;
}
