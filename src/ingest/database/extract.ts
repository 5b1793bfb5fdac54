import type { SourceNode } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import type { Extract, Work } from '../../engine/loader.ts';
import { findColumn } from '../../engine/relation.ts';
import { TIME_SETTINGS } from '../../project/source-settings.ts';
import { checkNames, declaredColumns } from '../columns/names.ts';
import { membersOf } from '../columns/nested-type.ts';
import type { Reading } from '../reading.ts';
import { addressOf, RemoteFailure, type Connector, type Remote, type RemoteColumn, type Server } from './connector.ts';
import { checkTextTimes, dayFilter } from './day-filter.ts';
import { explainFailure } from './failure.ts';
import { locateQuietly, serverOf } from './server.ts';

export interface Extracted {
  /** A select of the columns as text. */
  readonly sql: string;
  readonly columns: readonly RemoteColumn[];
  readonly comment: string;
}

interface Connection {
  readonly connector: Connector;
  /** With the encryption that it turned out to have. */
  readonly server: Server;
  readonly remote: Remote;
}

/** Copies the day's rows out of the server, as they all were at one moment. */
export async function extractTable(reading: Reading<SourceNode>, work: Work): Promise<Extracted> {
  const { connector, server } = await serverOf(reading);
  let connection: Connection | undefined;
  try {
    connection = await connect(connector, server, work.signal);
    return await extractWith(connection, reading, work);
  } catch (error) {
    throw error instanceof RemoteFailure ? explainFailure(reading.node, connector, server, error) : error;
  } finally {
    connection?.remote.close();
  }
}

async function connect(connector: Connector, server: Server, signal: AbortSignal): Promise<Connection> {
  try {
    return { connector, server, remote: await connector.open(server, signal) };
  } catch (error) {
    if (!(error instanceof RemoteFailure && error.cause === 'no-tls' && server.tls?.isOptional)) throw error;
    return connect(connector, { ...server, tls: undefined }, signal);
  }
}

async function extractWith(connection: Connection, reading: Reading<SourceNode>, work: Work): Promise<Extracted> {
  const { connector, remote } = connection;
  const { node, compiler, session, day } = reading;
  const { remote_table: table = node.name, only_columns, masks = {}, where, ...settings } = node.table.settings;
  const declared = declaredColumns(reading);
  const isScalar = (name: string): boolean =>
    declared.some((column) => findColumn([column], name)?.type !== undefined && !membersOf(column.type ?? ''));
  const { from, columns: all, comment } = await remote.describe(table, isScalar);
  const find = (setting: string, name: string, among = all): RemoteColumn => requireColumn(node, setting, name, among);

  const wanted = only_columns ? [...new Set(only_columns.map((name) => find('only_columns', name)))] : all;
  for (const { name } of declared) find('columns', name, wanted);
  checkNames(
    reading,
    wanted.map(({ name }) => name.toLowerCase()),
    locateQuietly(node, 'name'),
  );
  const maskOf = new Map<RemoteColumn, string>();
  for (const [name, mask] of Object.entries(masks)) {
    const column = find('masks', name, wanted);
    maskOf.set(column, await renderMask(reading, column, mask));
  }

  const times = TIME_SETTINGS[settings.load ?? 'full'].flatMap((setting) =>
    settings[setting] === undefined ? [] : [find(setting, settings[setting])],
  );
  await checkTextTimes(node, connection, from, times);
  const conditions = [
    ...(times.length > 0 ? [dayFilter(reading, connector, times)] : []),
    ...(where === undefined ? [] : [compiler.renderSetting(node, where, day)]),
  ];
  const items = wanted.map(({ transfer }, index) => `${transfer.value} as c${index}`);
  const filter = conditions.map((condition) => `(${condition}\n)`).join(' and ');
  const select = `select ${items.join(', ')} from ${from}${filter && ` where ${filter}`}`;

  const masked = wanted.map((column) => ({
    name: column.name,
    isBytes: column.transfer.spelling === 'bytes',
    mask: maskOf.get(column),
  }));
  const { csv } = remote;
  const sql = await session.loader.extractRows(
    {
      server: accessTo(connection),
      select,
      columns: masked,
      batches: () => remote.batches(select),
      csv: csv && (() => csv(select)),
    },
    work,
  );
  const columns = wanted.map((column): RemoteColumn =>
    maskOf.has(column) ? { ...column, transfer: { ...column.transfer, type: 'varchar', spelling: 'plain' } } : column,
  );
  return { sql, columns, comment };
}

function accessTo({ connector, server }: Connection): Extract['server'] {
  const { user, password, tls } = server;
  const hasClientCertificate = (tls?.cert ?? tls?.key) !== undefined;
  return {
    label: `${connector.name} at ${addressOf(server)}`,
    user,
    password,
    hasClientCertificate,
    jdbc: connector.jdbc(server),
  };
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
