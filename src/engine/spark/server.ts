import type { ColumnDesc, OperationHandle, SessionHandle } from 'hive-driver/dist/hive/Types/index.js';
import { WhError } from '../../diagnostics/diagnostic.ts';
import type { SparkTarget } from '../../project/spark-target.ts';
import { statementError } from './errors.ts';
import { Link, Refusal } from './link.ts';
import { textRows, type TextRow } from './row-set.ts';

const PROTOCOL_V10 = 9;
const FETCH_NEXT = 0;
const FETCH_ROWS = 10_000;
const FINISHED = 2;
/** Initialized, running and pending. */
const UNDER_WAY = new Set([0, 1, 7]);

/** Names a statement on the server, to any connection. It gives access to that statement alone. */
export type Ticket = string;

interface TextResult {
  readonly columns: readonly ColumnDesc[];
  readonly rows: readonly TextRow[];
}

/** Ways to run one statement, by how much of its result is wanted. */
export interface Statements {
  run(sql: string): Promise<void>;
  rows(sql: string): Promise<TextRow[]>;
  result(sql: string): Promise<TextResult>;
}

/**
 * One Spark session, in which many statements can run at once. There is only one to a process, because each session
 * caches the files of tables and wouldn't notice another's writes, and because the server ends a session, and cancels
 * its statements, as soon as the connection that opened it drops.
 */
export class Server implements Statements {
  readonly #target: SparkTarget;
  /** Opened the session. It never waits for a statement, so it is free to cancel one and the server sees it drop. */
  readonly #home: Link;
  readonly #sessionHandle: SessionHandle;
  readonly #links: Link[] = [];
  readonly #idle: Link[] = [];

  private constructor(target: SparkTarget, home: Link, sessionHandle: SessionHandle) {
    this.#target = target;
    this.#home = home;
    this.#sessionHandle = sessionHandle;
  }

  static async connect(target: SparkTarget): Promise<Server> {
    const home = await Link.open(target);
    try {
      const opened = await home.call((driver) => driver.openSession({ client_protocol: PROTOCOL_V10 }));
      return new Server(target, home, opened.sessionHandle);
    } catch (error) {
      home.close();
      throw error instanceof Refusal ? statementError(error.message, '') : error;
    }
  }

  async run(sql: string, signal?: AbortSignal): Promise<void> {
    await this.#perform(sql, signal, async () => {});
  }

  rows(sql: string, signal?: AbortSignal): Promise<TextRow[]> {
    return this.#perform(sql, signal, fetchRows);
  }

  result(sql: string, signal?: AbortSignal): Promise<TextResult> {
    return this.#perform(sql, signal, async (link, operationHandle) => {
      const { schema } = await link.call((driver) => driver.getResultSetMetadata({ operationHandle }));
      return { columns: schema?.columns ?? [], rows: await fetchRows(link, operationHandle) };
    });
  }

  /** A statement that is never closed, so that the server knows its ticket exactly as long as this session lasts. */
  async beacon(): Promise<Ticket> {
    const request = { sessionHandle: this.#sessionHandle, statement: 'set spark.app.id' };
    return ticketOf((await this.#home.call((driver) => driver.executeStatement(request))).operationHandle);
  }

  knows(ticket: Ticket): Promise<boolean> {
    return accepted(this.#home.call((driver) => driver.getOperationStatus({ operationHandle: handleOf(ticket) })));
  }

  async close(): Promise<void> {
    // If the line is dead, the server has ended the session by itself.
    await this.#home.call((driver) => driver.closeSession({ sessionHandle: this.#sessionHandle })).catch(() => {});
    for (const link of [this.#home, ...this.#links]) link.close();
  }

  async #perform<T>(
    statement: string,
    signal: AbortSignal | undefined,
    finish: (link: Link, handle: OperationHandle) => Promise<T>,
  ): Promise<T> {
    const link = await this.#borrow();
    try {
      if (signal?.aborted) throw cancelled();
      const request = { sessionHandle: this.#sessionHandle, statement, runAsync: true };
      const { operationHandle } = await link.call((driver) => driver.executeStatement(request));
      try {
        await this.#await(link, operationHandle, signal);
        return await finish(link, operationHandle);
      } finally {
        await accepted(link.call((driver) => driver.closeOperation({ operationHandle })));
      }
    } catch (error) {
      throw this.#home.loss ?? (error instanceof Refusal ? statementError(error.message, statement) : error);
    } finally {
      this.#idle.push(link);
      // The statement may still be running. Ending the session cancels it, and frees the lock for the next run.
      if (link.loss) this.#home.close();
    }
  }

  async #await(link: Link, operationHandle: OperationHandle, signal: AbortSignal | undefined): Promise<void> {
    // A cancel that can't be delivered means a lost connection, which the poll reports.
    const cancel = (): void =>
      void this.#home.call((driver) => driver.cancelOperation({ operationHandle })).catch(() => {});
    if (signal?.aborted) cancel();
    signal?.addEventListener('abort', cancel);
    try {
      for (;;) {
        // The server holds this call until the statement ends or a few seconds pass, so no pause is needed.
        const status = await link.call((driver) => driver.getOperationStatus({ operationHandle }));
        if (status.operationState === FINISHED) return;
        if (UNDER_WAY.has(status.operationState ?? 0)) continue;
        throw status.errorMessage && !signal?.aborted ? new Refusal(status.errorMessage) : cancelled();
      }
    } finally {
      signal?.removeEventListener('abort', cancel);
    }
  }

  async #borrow(): Promise<Link> {
    if (this.#home.loss) throw this.#home.loss;
    const idle = this.#idle.pop();
    // A firewall may have closed one that had nothing to do.
    if (idle) return idle.loss ? this.#borrow() : idle;
    const link = await Link.open(this.#target);
    this.#links.push(link);
    return link;
  }
}

async function fetchRows(link: Link, operationHandle: OperationHandle): Promise<TextRow[]> {
  const request = { operationHandle, orientation: FETCH_NEXT, maxRows: FETCH_ROWS };
  const pages: TextRow[][] = [];
  // Spark always says that there are no more rows; only an empty page marks the end.
  for (;;) {
    const page = textRows((await link.call((driver) => driver.fetchResults(request))).results);
    if (page.length === 0) return pages.flat();
    pages.push(page);
  }
}

async function accepted(call: Promise<unknown>): Promise<boolean> {
  try {
    await call;
    return true;
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}

export function cancelled(): WhError {
  return new WhError({ code: 'interrupted', message: 'The statement was cancelled.' });
}

function ticketOf({ operationId }: OperationHandle): Ticket {
  return `${operationId.guid.toString('hex')}-${operationId.secret.toString('hex')}`;
}

function handleOf(ticket: Ticket): OperationHandle {
  const [guid = '', secret = ''] = ticket.split('-');
  const operationId = { guid: Buffer.from(guid, 'hex'), secret: Buffer.from(secret, 'hex') };
  return { operationId, operationType: 0, hasResultSet: true };
}
