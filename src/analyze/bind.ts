import { faultOf, type Fault } from '../engine/duckdb/scratch-fault.ts';
import type { Scratch } from '../engine/duckdb/scratch.ts';
import type { Column } from '../engine/relation.ts';
import { SqlError } from '../engine/sql-error.ts';
import { applyEdits, type Edit } from './sql/edits.ts';
import { findName } from './sql/tokens.ts';

export interface Bound {
  /** Undefined if there are faults. */
  readonly columns: readonly Column[] | undefined;
  readonly faults: readonly Fault[];
}

const MOST_FAULTS = 25;
const DOTTED_NAME = /(?:[\w$\P{ASCII}]+|"[^"]*")(?:\s*\.\s*(?:[\w$\P{ASCII}]+|"[^"]*"))*(\s*\()?/uy;

/** DuckDB stops at the first fault of a select. To find more, each unknown name is replaced and the select tried again. */
export async function bind(scratch: Scratch, sql: string): Promise<Bound> {
  const faults: Fault[] = [];
  const edits: Edit[] = [];
  while (edits.length < MOST_FAULTS) {
    const edited = applyEdits(sql, edits);
    try {
      const columns = await scratch.describe(edited.sql);
      return { columns: faults.length === 0 ? columns : undefined, faults };
    } catch (error) {
      if (!(error instanceof SqlError)) throw error;
      const found = faultOf(error, edited.sql);
      const offset = found.offset === undefined ? undefined : edited.original(found.offset);
      const isNew =
        faults.length === 0 || (found.name !== undefined && !faults.some(({ name }) => name === found.name));
      // Other kinds of fault may come of the replacements.
      if (isNew)
        faults.push({
          ...found,
          offset: offset ?? findName(sql, found.name ?? /"(.+?)"/.exec(found.message)?.[1] ?? ''),
        });
      const edit =
        offset === undefined || edits.some((made) => made.offset === offset) ? undefined : standIn(sql, offset, found);
      if (!edit) break;
      edits.push(edit);
    }
  }
  return { columns: undefined, faults };
}

function standIn(sql: string, offset: number, { kind, message }: Fault): Edit | undefined {
  DOTTED_NAME.lastIndex = offset;
  const [written, bracket] = DOTTED_NAME.exec(sql) ?? [];
  if (written === undefined) return undefined;
  if (kind === 'column' && !bracket) return { offset, length: written.length, text: 'null' };
  return kind === 'function' && bracket && message.startsWith('Scalar')
    ? { offset, length: written.length, text: 'concat(' }
    : undefined;
}
