import type { HiveType } from '../types/type.ts';
import type { Operand } from './operand.ts';

export interface SparkCall {
  /** The type that Hive gives the result. */
  readonly type: HiveType;
  /** The call as it was written, with these arguments. */
  readonly same: (...args: readonly string[]) => string;
  /** A call of another function, with this one's `distinct` and `over`. */
  readonly named: (name: string, ...args: readonly string[]) => string;
}

/** Writes a call of one of Hive's functions for Spark. The DuckDB translation has checked its arguments already. */
export type SparkRule = (call: SparkCall, ...args: Operand[]) => string;
