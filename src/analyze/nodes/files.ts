import { addDays } from '../../calendar/day.ts';
import type { SeedNode, SourceNode } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import type { Session } from '../../engine/engine.ts';
import type { Column } from '../../engine/relation.ts';
import { readSeed, readSource, type Ingested } from '../../ingest/index.ts';
import type { AnalysisContext } from '../context.ts';

/**
 * Files are read as a load reads them, up to the point where it would store rows. Undefined if they can't be read,
 * which is for the load to report.
 */
export async function columnsInFiles(
  context: AnalysisContext,
  node: SeedNode | SourceNode,
  session: Session,
): Promise<readonly Column[] | undefined> {
  const { project, compiler } = context.workspace;
  const { signal } = new AbortController();
  const columnsOf = async ({ columns }: Ingested): Promise<readonly Column[]> => columns;
  const [daily, latest] = [context.isDaily(node), context.day];
  // The latest day's files may not have come yet.
  for (const day of new Set(daily ? [latest, addDays(latest, -1), project.startDate ?? latest] : [latest])) {
    const reading = {
      project,
      compiler,
      session,
      day,
      daily,
      signal,
      isFirstDay: false,
      stored: undefined,
      warn: () => undefined,
    };
    try {
      return await (node.kind === 'seed'
        ? readSeed({ ...reading, node }, columnsOf)
        : readSource({ ...reading, node }, columnsOf));
    } catch (error) {
      if (!(error instanceof WhError)) throw error;
    }
  }
  return undefined;
}
