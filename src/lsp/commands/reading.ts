import { showableSql, type AnalysisOptions } from '../../analyze/index.ts';
import type { RenderedSql, RenderOptions } from '../../compile/compiler.ts';
import { labelOf, type Node } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import type { OpenOptions, Session, Warehouse } from '../../engine/engine.ts';
import { Journal } from '../../ledger/journal.ts';
import type { renderDay } from '../../plan/days.ts';
import { analysisOptionsOf } from '../../run/context.ts';
import { parseQuery } from '../../sql/index.ts';
import { withoutWaiting } from '../../workspace/connect.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** A run that writes the file in place waits for its readers, and gives up after a minute by default. */
const LONGEST_HOLD_SECONDS = 10;

/** The warehouse, for the length of one command. It is opened when it is first needed, and for reading alone. */
export class Reading {
  private readonly workspace: Workspace;
  private readonly day: ReturnType<typeof renderDay>;
  private readonly signal: AbortSignal;
  private opened: Promise<{ warehouse: Warehouse; session: Session }> | undefined;

  private constructor(workspace: Workspace, day: Reading['day'], signal: AbortSignal) {
    this.workspace = workspace;
    this.day = day;
    this.signal = signal;
  }

  static async during<T>(
    workspace: Workspace,
    day: Reading['day'],
    signal: AbortSignal,
    work: (reading: Reading) => Promise<T>,
  ): Promise<T> {
    const limit = 'path' in workspace.project.target ? [AbortSignal.timeout(LONGEST_HOLD_SECONDS * 1000)] : [];
    const reading = new Reading(workspace, day, AbortSignal.any([signal, ...limit]));
    try {
      return await work(reading);
    } catch (error) {
      if (!limit[0]?.aborted) throw error;
      const message = `The query was stopped after ${LONGEST_HOLD_SECONDS} seconds, so that no run has to wait for it.`;
      throw new WhError({ code: 'too-slow', message, hint: 'wh show has no such limit.' });
    } finally {
      const opened = await reading.opened?.catch(() => undefined);
      await opened?.session.release();
      await opened?.warehouse.close();
    }
  }

  async session(): Promise<Session> {
    this.signal.throwIfAborted();
    return (await (this.opened ??= this.open())).session;
  }

  /** With these, the guard also knows of the personal data that tables hold from earlier code. */
  async analysisOptions(): Promise<AnalysisOptions> {
    const { warehouse, session } = await (this.opened ??= this.open());
    const { ledger } = new Journal(await warehouse.readState(), this.workspace.project.target.database);
    return analysisOptionsOf(session, this.day.day, ledger);
  }

  /** Refuses a template that fetches personal data, which could then be anywhere in its SQL, or in its error. */
  async render(node: Node, more: Pick<RenderOptions, 'rewrite'> = {}): Promise<RenderedSql> {
    const statements: string[] = [];
    const session = async (): Promise<Session> => forSelects(await this.session(), statements);
    const rendering = this.workspace.compiler.render(node, { ...this.day, ...more, session, silent: true });
    await rendering.catch(() => undefined);
    const probe = { sql: '', statements, locate: () => ({ file: node.file.path }) };
    if (
      statements.length > 0 &&
      (await showableSql(this.workspace, node, probe, await this.analysisOptions())) !== ''
    ) {
      const message = `The template of ${labelOf(node)} fetches personal data, so what it gives isn't shown.`;
      throw new WhError({ code: 'personal-data', message });
    }
    return rendering;
  }

  private async open(): Promise<{ warehouse: Warehouse; session: Session }> {
    const options: OpenOptions = withoutWaiting();
    const warehouse = await this.workspace.engine.open(options);
    this.signal.addEventListener('abort', () => warehouse.interrupt());
    return { warehouse, session: await warehouse.session() };
  }
}

/** Even a connection that can't write may copy to a file, so a template's other statements are passed over. */
function forSelects(live: Session, sent: string[]): Session {
  const execute: Session['execute'] = async (sql) => {
    if (!parseQuery(sql, live.dialect.syntax).query) return { columns: [], rows: [] };
    sent.push(sql);
    return live.query(sql);
  };
  const reads: Partial<Session> = {
    dialect: live.dialect,
    execute,
    query: (sql) => live.query(sql),
    describe: (sql) => live.describe(sql),
    kindOf: (relation) => live.kindOf(relation),
    read: (relation) => live.read(relation),
  };
  return reads as Session;
}
