import { isTextType, type PersonKey } from '../analyze/personal/keys.ts';
import type { Session } from '../engine/engine.ts';
import { findColumn } from '../engine/relation.ts';
import { SqlError } from '../engine/sql-error.ts';
import type { Erasures } from '../ledger/erasures.ts';
import { subquery } from './sql.ts';
import type { Typed } from './typed.ts';

/** A key as some rows really have it. */
export interface KeyColumn extends PersonKey {
  readonly sql: string;
  readonly type: string;
}

/** Those of the keys that the rows have, as one value each. */
export async function keyColumnsOf(session: Session, rows: Typed, keys: readonly PersonKey[]): Promise<KeyColumn[]> {
  const found: KeyColumn[] = [];
  for (const key of keys) {
    const column = findColumn(rows.columns, key.path[0] ?? '');
    const sql = key.path.map((part) => session.dialect.quoteName(part)).join('.');
    const type = column && key.path.length > 1 ? await typeOfField(session, rows, sql) : column?.type;
    if (type !== undefined && !/^(?:struct|map|array|union)\b|\]$/i.test(type)) found.push({ ...key, sql, type });
  }
  return found;
}

async function typeOfField(session: Session, rows: Typed, field: string): Promise<string | undefined> {
  try {
    return (await session.describe(`select ${field} from ${subquery(rows.sql)} as keyed`))[0]?.type;
  } catch (error) {
    if (error instanceof SqlError) return undefined;
    throw error;
  }
}

/** A condition for the rows of erased people, which is never NULL. Undefined if these keys can name none. */
export function isErased({ dialect }: Session, keys: readonly KeyColumn[], erasures: Erasures): string | undefined {
  const tests = keys.flatMap((key) => {
    const isAsWritten = isTextType(key.type) && !key.wasConverted;
    const digests = new Set([
      ...erasures.digests(key.kind, 'written'),
      ...(isAsWritten ? [] : erasures.digests(key.kind, 'printed')),
    ]);
    if (digests.size === 0) return [];
    const digest = dialect.sha256(`${dialect.quoteText(erasures.secret)} || ${textOf(key)}`);
    return [`${digest} in (${[...digests].map((each) => `'${each}'`).join(', ')})`];
  });
  return tests.length === 0 ? undefined : `coalesce(${tests.join(' or ')}, false)`;
}

function textOf({ sql, type }: KeyColumn): string {
  // An id that came through a spreadsheet is often a fraction with only zeros after its point.
  if (/^(?:decimal|double|float|real)/i.test(type))
    return `regexp_replace(cast(try_cast(${sql} as decimal(38,4)) as string), '[.]0000$', '')`;
  return /^json/i.test(type) ? `trim(${sql} ->> '$')` : `trim(cast(${sql} as string))`;
}
