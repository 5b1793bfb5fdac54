import type { DuckDBConnection, DuckDBMaterializedResult, DuckDBValue } from '@duckdb/node-api';
import { SqlError } from '../sql-error.ts';
import { toSqlError } from './errors.ts';

const REPEAT_INTERRUPT_MS = 20;

/** The rows are in memory already, and the driver's own `getRows` would wait for another thread twice. */
export function rowsOf(result: DuckDBMaterializedResult): DuckDBValue[][] {
  return Array.from({ length: result.chunkCount }, (_, index) => result.getChunk(index).getRows()).flat();
}

/** A driver connection whose failures are SqlErrors. */
export class Connection {
  readonly driver: DuckDBConnection;
  private readonly hidesValues: boolean;
  private interrupting: NodeJS.Timeout | undefined;

  constructor(driver: DuckDBConnection, hidesValues = false) {
    this.hidesValues = hidesValues;
    this.driver = driver;
  }

  get interrupted(): boolean {
    return this.interrupting !== undefined;
  }

  async run(sql: string): Promise<DuckDBMaterializedResult> {
    if (this.interrupted) throw new SqlError('Interrupted.', sql);
    try {
      return await this.driver.run(sql);
    } catch (error) {
      throw toSqlError(error, sql, this.hidesValues);
    }
  }

  async rows(sql: string): Promise<DuckDBValue[][]> {
    return rowsOf(await this.run(sql));
  }

  /** For good. DuckDB forgets an interrupt that comes just before a statement starts, so it is repeated. */
  interrupt(): void {
    this.driver.interrupt();
    this.interrupting ??= setInterval(() => this.driver.interrupt(), REPEAT_INTERRUPT_MS).unref();
  }

  /** Rolls back whatever is open. */
  close(): void {
    clearInterval(this.interrupting);
    this.driver.closeSync();
  }
}
