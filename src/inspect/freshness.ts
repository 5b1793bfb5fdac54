import { DAY_MS } from '../calendar/day.ts';
import type { RenderOptions } from '../compile/compiler.ts';
import { labelOf, type Node, type SourceNode } from '../compile/node.ts';
import { WhError, type Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Session } from '../engine/engine.ts';
import { cellToText, type QueryResult } from '../engine/result.ts';
import { dayToRender } from '../plan/days.ts';
import type { FreshnessLimit } from '../project/config.ts';
import { locatePlace } from '../project/place.ts';
import { runProjectHooks } from '../run/project-hooks.ts';
import type { Workspace } from '../workspace/workspace.ts';

export interface SourceFreshness {
  readonly node: SourceNode;
  readonly status: 'pass' | 'warn' | 'error' | 'runtime error';
  /** Undefined for a source with no rows. */
  readonly loadedAt: Date | undefined;
  readonly checkedAt: Date;
  readonly diagnostics: readonly Diagnostic[];
}

const PERIOD_MS = { minute: 60_000, hour: 3_600_000, day: DAY_MS };

export function hasFreshness(node: Node): node is SourceNode {
  const { warn_after, error_after } = node.config.freshness ?? {};
  return node.kind === 'source' && [warn_after, error_after].some((limit) => lengthOf(limit) < Infinity);
}

export function runsHooks({ project, compiler }: Workspace): boolean {
  if (project.flags['source_freshness_run_project_hooks'] === false) return false;
  return compiler.projectHooks('start').length + compiler.projectHooks('end').length > 0;
}

/** `faults` are those of the project's hooks. */
export async function checkSources(
  sources: readonly SourceNode[],
  workspace: Workspace,
  session: Session,
): Promise<{ checks: SourceFreshness[]; faults: Diagnostic[] }> {
  const options = { ...dayToRender(workspace.project, workspace.invocation.startedAt), session: async () => session };
  const hooks = async (moment: 'start' | 'end'): Promise<Diagnostic[]> => {
    const outcomes = runsHooks(workspace) ? await runProjectHooks(moment, workspace, session, options) : [];
    return outcomes.flatMap(({ diagnostics }) => diagnostics);
  };
  const faults = await hooks('start');
  const checks: SourceFreshness[] = [];
  for (const source of sources) checks.push(await checkFreshness(source, workspace, session, options));
  return { checks, faults: [...faults, ...(await hooks('end'))] };
}

async function checkFreshness(
  node: SourceNode,
  workspace: Workspace,
  session: Session,
  options: RenderOptions,
): Promise<SourceFreshness> {
  const checkedAt = new Date();
  try {
    const { sql } = await workspace.compiler.renderInline(latestLoadQuery(node), options, node);
    const loadedAt = readTime(node, await session.query(sql), workspace.project.timezone);
    const age = loadedAt ? checkedAt.getTime() - loadedAt.getTime() : Number.MAX_VALUE;
    const { warn_after, error_after } = node.config.freshness ?? {};
    const status = age > lengthOf(error_after) ? 'error' : age > lengthOf(warn_after) ? 'warn' : 'pass';
    return { node, status, loadedAt, checkedAt, diagnostics: [] };
  } catch (error) {
    if (!(error instanceof WhError)) throw error;
    const location = locatePlace(node.table.place);
    const diagnostics = error.diagnostics.map((diagnostic) => ({ ...diagnostic, location }));
    return { node, status: 'runtime error', loadedAt: undefined, checkedAt, diagnostics };
  }
}

function lengthOf({ count, period }: FreshnessLimit = {}): number {
  return count === undefined || period === undefined ? Infinity : count * PERIOD_MS[period];
}

function latestLoadQuery(node: SourceNode): string {
  const { loaded_at_query, loaded_at_field, freshness } = node.config;
  if (loaded_at_query !== undefined) return loaded_at_query;
  if (loaded_at_field !== undefined) {
    const source = `source(${JSON.stringify(node.sourceName)}, ${JSON.stringify(node.name)})`;
    return `select max(${loaded_at_field}) from {{ ${source} }} where ${freshness?.filter ?? 'true'}`;
  }
  throw new WhError({
    code: 'no-load-time',
    message: `${labelOf(node)} has freshness limits, but nothing says when it was loaded.`,
    hint: 'Add loaded_at_field or loaded_at_query.',
  });
}

/** A time without a zone is on the project's clock. */
function readTime(node: SourceNode, { columns: [column], rows }: QueryResult, timeZone: string): Date | undefined {
  const cell = rows[0]?.[0] ?? null;
  if (cell === null) return undefined;
  const text = cellToText(cell);
  if (column?.family === 'zoned timestamp' && /[+-]\d\d(:\d\d)?$/.test(text)) return new Date(text);
  if (column?.family === 'date' || column?.family.endsWith('timestamp')) {
    const asUtc = new Date(`${text} Z`);
    const shown = new Date(`${asUtc.toLocaleString('sv-SE', { timeZone })} Z`);
    const offset = Math.round((shown.getTime() - asUtc.getTime()) / PERIOD_MS.minute) * PERIOD_MS.minute;
    if (!Number.isNaN(offset)) return new Date(asUtc.getTime() - offset);
  }
  throw new WhError({
    code: 'no-load-time',
    message: `The load time of ${labelOf(node)} is the ${column?.type} value ${text}, not a moment in time.`,
    hint: 'Cast it to a timestamp in loaded_at_field or loaded_at_query.',
  });
}
