// A table that only takes in each day's delivery is a view of its source, so that its rows are stored once.
import { isDeepStrictEqual } from 'node:util';
import { sameType, type HiveField } from '../../hive/index.ts';
import { allColumns, type Insertion, type Table } from '../night/warehouse.ts';
import { cast, quoteName } from '../sql-text.ts';
import { hasDay, type Symbols } from '../symbols.ts';
import type { Drafting } from './drafting.ts';
import { tag } from './selects.ts';

const PATTERNS = ['yyyy-MM-dd', 'yyyyMMdd', 'yyyy/MM/dd', 'yyyy-MM', 'yyyyMM', 'yyyy', 'MM', 'dd'];

/** Undefined for any other table. */
export function viewOfSource(table: Table, drafting: Drafting): string | undefined {
  const { plan } = drafting;
  const loads = plan.nights.map((night) => plan.parts(table, night).flatMap(({ write }) => write ?? []));
  const load = loads[0]?.[0];
  const feed = load?.select.reads[0]?.table;
  if (!load || !feed?.isDated || !plan.dayKey(table) || plan.pastReaders.has(table)) return undefined;
  const isSame = ([only, ...more]: readonly Insertion[]): boolean =>
    more.length === 0 && only?.select.reads[0]?.table === feed && isDeepStrictEqual(only.partition, load.partition);
  const takesColumnsAsTheyAre = load.select.text
    .replaceAll(/\s+/g, ' ')
    .startsWith(`select ${table.columns.map(({ name }) => quoteName(name)).join(', ')} from`);
  const items = allColumns(table).map((column) => itemOf(column, load, feed, plan.symbols));
  if (!loads.every(isSame) || !takesColumnsAsTheyAre || items.includes(undefined)) return undefined;
  const [source = ''] = plan.nights.map((night) => drafting.source(feed, night));
  return `select ${items.join(',\n       ')}\n  from ${tag(source)}`;
}

/** Undefined for a partition value that the source's `dt` doesn't give. */
function itemOf(
  { name, type }: HiveField,
  { partition }: Insertion,
  feed: Table,
  symbols: Symbols,
): string | undefined {
  const quoted = quoteName(name);
  const value = partition.get(name);
  if (!value)
    return feed.columns.some((own) => own.name === name && sameType(own.type, type))
      ? quoted
      : `${cast(quoted, type)} as ${quoted}`;
  if (!hasDay(value.sql)) return `${value.sql} as ${quoted}`;
  const pattern = PATTERNS.find((each) => symbols.day(each) === value.text);
  if (pattern === undefined) return undefined;
  const text = pattern === 'yyyy-MM-dd' ? 'dt' : `date_format(dt, '${pattern}')`;
  return `${text !== 'dt' && type.kind === 'string' ? text : cast(text, type)} as ${quoted}`;
}
