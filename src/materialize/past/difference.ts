import type { Session } from '../../engine/engine.ts';
import { type Column, findColumn } from '../../engine/relation.ts';
import { conform, type Typed } from '../columns.ts';

/** Two selects of rows with `columns`, which are those that both versions have. */
export interface Difference {
  readonly columns: readonly Column[];
  readonly removed: string;
  readonly added: string;
}

export function differenceOf(session: Session, before: Typed, after: Typed): Difference {
  const { dialect } = session;
  const columns = before.columns.flatMap(({ name, type }) => {
    const now = findColumn(after.columns, name)?.type;
    return now === undefined ? [] : [{ name, type: dialect.widerType(type, now) ?? dialect.typeName('VARCHAR') }];
  });
  if (columns.length === 0) return { columns, removed: before.sql, added: after.sql };
  const [old, fresh] = [conform(session, before, columns).sql, conform(session, after, columns).sql];
  return { columns, removed: dialect.exceptAll(columns, old, fresh), added: dialect.exceptAll(columns, fresh, old) };
}

export async function hasRows(session: Session, select: string): Promise<boolean> {
  return (await session.query(`select 1 from (${select}) as found limit 1`)).rows.length > 0;
}

export function isSameEra({ before, after }: { readonly before: Typed; readonly after: Typed }): boolean {
  const isSame = ({ name, type }: Column): boolean => findColumn(after.columns, name)?.type === type;
  return before.columns.length === after.columns.length && before.columns.every(isSame);
}
