// Rows that come from outside Hive. Each delivery is a source, and a select that takes the day's rows from it.
import { posix, resolve } from 'node:path';
import { parseDay } from '../../calendar/day.ts';
import {
  isText,
  layoutOf,
  localPath,
  normalLocation,
  Refusal,
  visibleNames,
  type HiveField,
  type HiveType,
  type Load,
} from '../../hive/index.ts';
import { quoteName } from '../sql-text.ts';
import { hasDay, unknownIn } from '../symbols.ts';
import { insertion, partitionOf, staticValue } from './inserts.ts';
import { bind } from './select.ts';
import { existingTable, nameOf, register, type Session, type Written } from './session.ts';
import {
  addWrite,
  clear,
  fullName,
  isStatic,
  newTable,
  writesTo,
  type FeedSettings,
  type Insertion,
  type Partition,
  type Select,
  type Table,
} from './warehouse.ts';

/** What a source is, once it is known which table it is for. */
export interface Feed {
  readonly settings: FeedSettings;
  readonly isDated: boolean;
  readonly isExport?: boolean;
  readonly columns: readonly HiveField[];
  /** What the table takes, if that isn't each of the columns. */
  readonly items?: readonly string[];
}

/** Files on this machine, or a copy of a database's table. */
export type Origin = { readonly path: string } | { feedFor(table: Table, partition: Partition): Feed };

/** A source gives a string whole, and the table cuts it to its length. */
function readAs(type: HiveType): HiveType {
  if (type.kind === 'array') return { ...type, element: readAs(type.element) };
  if (type.kind === 'map') return { ...type, key: readAs(type.key), value: readAs(type.value) };
  if (type.kind === 'struct')
    return { ...type, fields: type.fields.map((field) => ({ ...field, type: readAs(field.type) })) };
  return isText(type) ? { kind: 'string' } : type;
}

const SERDES = { delimited: 'LazySimpleSerDe', json: 'JsonSerDe', csv: 'OpenCSVSerde', regex: 'RegexSerDe' };
const READING_PROPERTIES = /^(?:skip\.|serialization\.|field\.|escape\.|input\.|hive\.lazysimple\.)/;

/** `folders` are the partition columns that the names of folders give. */
export function fileFeed(table: Table, path: string, isOptional: boolean, folders: readonly HiveField[] = []): Feed {
  const layout = layoutOf(table.storage, table.properties);
  if (layout.kind === 'unreadable')
    throw new Refusal(
      `wh can't read files of ${fullName(table)}, which is stored as ${layout.name}.`,
      'Have them written as text or Parquet.',
    );
  const isDated = hasDay(path);
  const own = table.columns.map(({ name, type }) => ({
    name: isDated && name === 'dt' ? 'own_dt' : name,
    type: readAs(type),
  }));
  const isRenamed = own.some(({ name }, at) => name !== table.columns[at]?.name);
  if (layout.kind === 'parquet' ? isRenamed : own.some(({ type }) => type.kind === 'binary'))
    throw new Refusal(
      `A source can't read ${isRenamed ? 'a column named dt from Parquet' : 'a binary column from text'}.`,
    );
  const properties = {
    ...table.storage.serdeProperties,
    ...Object.fromEntries(Object.entries(table.properties).filter(([name]) => READING_PROPERTIES.test(name))),
    ...(isRenamed && layout.kind === 'json' && { 'mapping.own_dt': 'dt' }),
  };
  const reading =
    layout.kind === 'parquet'
      ? { format: 'parquet' }
      : {
          serde: table.storage.serde ?? SERDES[layout.kind],
          ...(Object.keys(properties).length > 0 && { serde_properties: properties }),
        };
  const columns = [...own, ...folders.map(({ name }) => ({ name, type: { kind: 'string' } as const }))];
  return { settings: { path, ...reading, ...(isOptional && { allow_missing: true }) }, isDated, columns };
}

/** The feed is the same source on each night, unless more than its path or its filter differs. */
export function feedSelect(
  table: Table,
  { settings, isDated, isExport = false, columns, items }: Feed,
  session: Session,
): Select {
  const { catalog, night } = session;
  const hidden = unknownIn(JSON.stringify(settings));
  if (hidden) throw new Refusal(`Where its rows come from depends on ${catalog.symbols.explain(hidden)}.`);
  const { path, where, allow_missing: _, ...fixed } = settings;
  const key = JSON.stringify(['feed', fullName(table), fixed, columns, isDated || [path, where]]);
  const head = {
    kind: 'feed',
    database: table.database,
    name: table.name,
    place: table.place,
    isOpaque: table.isOpaque === true,
  } as const;
  const all = isDated ? [...columns, { name: 'dt', type: { kind: 'date' } as const }] : columns;
  let feed: Table | undefined;
  for (let count = 0; !feed || (isDated && feed.settings?.has(night)); count++)
    feed = register(catalog, `${key} ${count}`, newTable({ ...head, settings: new Map(), isDated, isExport }, all));
  feed.settings?.set(night, settings);
  const list = table.isOpaque ? '*' : (items ?? columns.map(({ name }) => quoteName(name))).join(',\n       ');
  return bind(
    `select ${list}\n  from feed${isDated ? `\n where dt = '${catalog.symbols.day()}'` : ''}`,
    session,
    new Map([['feed', feed]]),
  );
}

export function takeIn(
  kind: Insertion['kind'],
  table: Table,
  partition: Partition,
  feeds: readonly Feed[],
  written: Written,
  session: Session,
): void {
  for (const [at, feed] of feeds.entries()) {
    const select = feedSelect(table, feed, session);
    addWrite(
      session.night,
      insertion({ ...written, kind: at === 0 ? kind : 'append', table, partition, select }, session),
    );
  }
}

/** What a path in HDFS holds: what was put there tonight, or else the files that lie there. */
export function originsAt(location: string, { deliveries, catalog }: Session): Origin[] {
  const folder = location.replace(/\/(?:\*|part-?\*)$/, '');
  return deliveries.get(folder) ?? [{ path: localPath(location, catalog.root) }];
}

export function feedsOf(
  origins: readonly Origin[],
  table: Table,
  partition: Partition,
  isOptional: (path: string) => boolean,
): Feed[] {
  return origins.map((origin) =>
    'path' in origin ? fileFeed(table, origin.path, isOptional(origin.path)) : origin.feedFor(table, partition),
  );
}

export function load(statement: Load, path: string, written: Written, session: Session): void {
  const table = existingTable(nameOf(statement.table, written.text, session), session);
  const partition = partitionOf(table, statement.partition, written.text);
  if (partition.size < table.partitionColumns.length) throw new Refusal('A load must name its whole partition.');
  const local = path.replace(/^file:(?:\/\/)?/, '');
  const origins = statement.isLocal
    ? [{ path: unknownIn(local) ?? resolve(session.folder, local) }]
    : originsAt(normalLocation(path), session);
  // A load that is skipped leaves the old rows, so it equals a load of nothing only where there are none to replace.
  const replacesNothing = !statement.overwrite || [...partition.values()].some(({ sql }) => hasDay(sql));
  const isOptional = (own: string): boolean =>
    replacesNothing && session.dispensable.some((each) => own.startsWith(each) || each.startsWith(own));
  const feeds = feedsOf(origins, table, partition, isOptional);
  const addsUp = !statement.overwrite || table.partitionColumns.length > 0;
  const isEmptiedEachNight =
    !statement.isLocal && !session.deliveries.has(normalLocation(path)) && !hasDay(path) && !session.night.isFirst;
  if (addsUp && isEmptiedEachNight && !writesTo(table, session.night).some(({ kind }) => kind === 'delete'))
    throw new Refusal(
      `Hive moves each night's files out of ${path}, so nothing there says which day a file is of.`,
      'Have them delivered to a folder for each day.',
    );
  takeIn(statement.overwrite ? 'overwrite' : 'append', table, partition, feeds, written, session);
}

export function locationOf(table: Table): string {
  return (
    table.location ?? `/user/hive/warehouse/${table.database === 'default' ? '' : `${table.database}.db/`}${table.name}`
  );
}

export function isReadable({ storage, properties }: Table): boolean {
  return layoutOf(storage, properties).kind !== 'unreadable';
}

/** `add partition`. As in Hive, a folder that isn't there is an empty partition. */
export function attachPartition(
  table: Table,
  partition: Partition,
  given: string | undefined,
  written: Written,
  session: Session,
): void {
  const location =
    given ??
    posix.join(locationOf(table), ...table.partitionColumns.map(({ name }) => `${name}=${partition.get(name)?.text}`));
  const isFilled = writesTo(table, session.night).some(
    (write) =>
      write.kind !== 'delete' &&
      partition.size > 0 &&
      [...write.partition].every(([name, { sql }]) => partition.get(name)?.sql === sql),
  );
  const mayHaveFiles =
    given !== undefined || session.deliveries.has(location) || (table.location !== undefined && isReadable(table));
  if (mayHaveFiles && !isFilled)
    takeIn(
      'overwrite',
      table,
      partition,
      feedsOf(originsAt(location, session), table, partition, () => true),
      written,
      session,
    );
}

/** The partition that a folder under the table's location stands for. */
export function partitionAt(table: Table, location: string): Partition | undefined {
  if (!`${location}/`.startsWith(`${locationOf(table)}/`)) return undefined;
  const folders = location
    .slice(locationOf(table).length)
    .split('/')
    .filter((folder) => folder !== '' && folder !== '*');
  const pairs = folders.map((folder) => folder.split('='));
  if (pairs.some(([name, value], at) => value === undefined || name !== table.partitionColumns[at]?.name))
    return undefined;
  return new Map(pairs.map(([name = '', value = '']) => [name, staticValue(table, name, value)]));
}

/** `msck repair table`. */
export function repair(table: Table, written: Written, session: Session): void {
  const { night, catalog } = session;
  const delivered = [...session.deliveries.keys()].flatMap((location) => partitionAt(table, location) ?? []);
  for (const partition of delivered)
    if (partition.size === table.partitionColumns.length)
      attachPartition(table, partition, undefined, written, session);
  const [first, ...others] = table.partitionColumns;
  const writes = writesTo(table, night);
  // What dropping an external table made Hive forget is found again.
  if (
    table.isExternal &&
    writes.length === 1 &&
    writes[0]?.kind === 'delete' &&
    !isStatic(writes[0]) &&
    writes[0].partition.size === 0
  )
    night.writes.delete(table);
  if (
    delivered.length > 0 ||
    !first ||
    table.location === undefined ||
    !isReadable(table) ||
    writes.some(({ kind }) => kind !== 'delete')
  )
    return;

  const folder = localPath(table.location, catalog.root);
  const values = visibleNames(folder).flatMap((name) =>
    name.startsWith(`${first.name}=`) ? [name.slice(first.name.length + 1)] : [],
  );
  const isByDay = values.length > 0 && values.every((value) => (parseDay(value) ?? '') >= catalog.symbols.firstDay);
  const day = catalog.symbols.day(values[0]?.includes('-') ? 'yyyy-MM-dd' : 'yyyyMMdd');
  const path = posix.join(folder, `${first.name}=${isByDay ? day : '*'}`, ...others.map(({ name }) => `${name}=*`));
  if (!isByDay) clear(night, table);
  const partition = new Map(isByDay ? [[first.name, staticValue(table, first.name, day)]] : []);
  takeIn(
    'overwrite',
    table,
    partition,
    [fileFeed(table, path, true, isByDay ? others : table.partitionColumns)],
    written,
    session,
  );
}
