import type { SourceNode } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import type { MysqlExtract, MysqlServer, TextRow, Work } from '../../engine/loader.ts';
import { findColumn } from '../../engine/relation.ts';
import { TIME_SETTINGS } from '../../project/source-settings.ts';
import { declaredColumns } from '../columns/names.ts';
import type { Reading } from '../reading.ts';
import { MysqlClient, MysqlFailure, type RemoteRow } from './client.ts';
import { describeTable, quoteRemote, transferOf, type RemoteColumn, type Transfer } from './columns.ts';
import { checkTextTimes, dayFilter } from './day-filter.ts';
import { explainFailure } from './failure.ts';
import { locateQuietly, serverOf } from './server.ts';

const DEFAULT_TIMEOUT_SECONDS = 300;

/** The server would otherwise give up on a reader that is busy for a minute, or cut the rows short at its own limit. */
const SETUP =
  "set names utf8mb4, time_zone = '+00:00', net_write_timeout = 3600, sql_select_limit = 18446744073709551615";

export interface Extracted {
  /** A select of the columns as text. */
  readonly sql: string;
  readonly columns: readonly (RemoteColumn & { readonly transfer: Transfer })[];
  readonly comment: string;
}

/** Copies the day's rows out of the server, as they all were at one moment. */
export async function extractTable(reading: Reading<SourceNode>, work: Work): Promise<Extracted> {
  const server = serverOf(reading);
  const client = new MysqlClient(server, reading.node.table.settings.timeout ?? DEFAULT_TIMEOUT_SECONDS, work.signal);
  try {
    await client.connect();
    await client.rows(SETUP);
    await client.rows('set session transaction isolation level repeatable read');
    await client.rows('start transaction with consistent snapshot, read only');
    return await extractWith(client, server, reading, work);
  } catch (error) {
    throw error instanceof MysqlFailure ? explainFailure(reading.node, server, error) : error;
  } finally {
    client.close();
  }
}

async function extractWith(
  client: MysqlClient,
  server: MysqlServer,
  reading: Reading<SourceNode>,
  work: Work,
): Promise<Extracted> {
  const { node, compiler, session, day } = reading;
  const { remote_table: table = node.name, only_columns, masks = {}, where, ...settings } = node.table.settings;
  const { columns: all, comment } = await describeTable(client, table);
  const find = (setting: string, name: string, among = all): RemoteColumn => requireColumn(node, setting, name, among);

  const wanted = only_columns ? [...new Set(only_columns.map((name) => find('only_columns', name)))] : all;
  for (const { name } of declaredColumns(reading)) find('columns', name, wanted);
  const maskOf = new Map<RemoteColumn, string>();
  for (const [name, mask] of Object.entries(masks)) {
    const column = find('masks', name, wanted);
    maskOf.set(column, await renderMask(reading, column, mask));
  }

  const times = TIME_SETTINGS[settings.load ?? 'full'].flatMap((setting) =>
    settings[setting] === undefined ? [] : [find(setting, settings[setting])],
  );
  await checkTextTimes(node, client, table, times);
  const conditions = [
    ...(times.length > 0 ? [dayFilter(reading, times)] : []),
    ...(where === undefined ? [] : [compiler.renderSetting(node, where, day)]),
  ];
  const items = wanted.map((column) => `${transferOf(column).value} as ${quoteRemote(column.name)}`);
  const filter = conditions.map((condition) => `(${condition}\n)`).join(' and ');
  const select = `select ${items.join(', ')} from ${quoteRemote(table)}${filter && ` where ${filter}`}`;

  const masked = wanted.map((column) => ({
    name: column.name,
    isBytes: transferOf(column).spelling === 'bytes',
    mask: maskOf.get(column),
  }));
  const sql = await session.loader.extractMysql(
    { server, setup: SETUP, select, columns: masked, batches: () => asText(client.batches(select), masked) },
    work,
  );
  const columns = wanted.map((column) => {
    const transfer = transferOf(column);
    return {
      ...column,
      transfer: maskOf.has(column) ? { ...transfer, type: 'varchar', spelling: 'plain' as const } : transfer,
    };
  });
  return { sql, columns, comment };
}

async function* asText(
  batches: AsyncIterable<RemoteRow[]>,
  columns: MysqlExtract['columns'],
): AsyncGenerator<TextRow[]> {
  const hasBytes = columns.some(({ isBytes }) => isBytes);
  const text = (value: RemoteRow[number]): string | null =>
    Buffer.isBuffer(value) ? value.toString('hex').toUpperCase() : value;
  for await (const rows of batches) yield hasBytes ? rows.map((row) => row.map(text)) : (rows as TextRow[]);
}

function requireColumn(
  node: SourceNode,
  setting: string,
  name: string,
  columns: readonly RemoteColumn[],
): RemoteColumn {
  const column = findColumn(columns, name);
  if (column) return column;
  const names = columns.map((each) => each.name);
  throw new WhError({
    code: 'missing-column',
    message: `${setting} names "${name}", but that isn't among the columns that ${node.name} takes from the server.`,
    hint: didYouMean(name, names) ?? `They are ${names.join(', ')}.`,
    location: locateQuietly(node, setting),
  });
}

/** A mask is the name of a macro that takes the column, or a template of the whole expression. */
async function renderMask(
  { node, compiler, session, day, isFirstDay }: Reading<SourceNode>,
  { name }: RemoteColumn,
  mask: string,
): Promise<string> {
  const isMacro = /^[\w.]+$/.test(mask) && mask.toLowerCase() !== 'null';
  const template = isMacro ? `{{ ${mask}(${JSON.stringify(session.dialect.quoteName(name))}) }}` : mask;
  const { sql } = await compiler.renderInline(
    template,
    { day, isFirstDay, session: () => Promise.resolve(session) },
    node,
  );
  return `(${sql}\n)`;
}
