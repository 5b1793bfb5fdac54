import type { ProjectCache } from '../../project/load.ts';
import type { ParseSummary } from '../../artifacts/parse-record.ts';
import type { Call, CommandSpec } from '../call.ts';
import { EXIT } from '../io.ts';
import { count } from '../report/text.ts';

export const parse: CommandSpec = {
  examples: ['wh parse', 'wh parse --no-partial-parse'],
  async run(call) {
    const { ProjectCache } = await import('../../project/load.ts');
    const cache = new ProjectCache();
    const { counts } = (await parseEdits(call, cache)) ?? (await parseAll(call, cache));
    const found = Object.entries(counts).map(([kind, number]) =>
      count(number, kind.replace('_', ' ')).replace('analysiss', 'analyses'),
    );
    call.out.info(`Found ${found.join(', ') || 'no nodes'}.`, 'parsed', { counts });
    return EXIT.done;
  },
};

async function parseEdits(call: Call, cache: ProjectCache): Promise<ParseSummary | undefined> {
  if (call.options.partialParse === false || call.options.writeJson === false) return undefined;
  const { reparse } = await import('../../artifacts/reparse.ts');
  const { newInvocation } = await import('../../workspace/workspace.ts');
  const summary = await reparse(call.projectOptions, newInvocation(call.name), cache);
  if (!summary) return undefined;
  call.out.log('Only edited models were parsed again.', 'debug');
  await call.adoptFlags(summary.flags);
  call.warn(summary.warnings);
  return summary;
}

async function parseAll(call: Call, cache: ProjectCache): Promise<ParseSummary> {
  const { writeManifest } = await import('../../artifacts/index.ts');
  const { recordParse } = await import('../../artifacts/reparse.ts');
  const workspace = await call.workspace({}, cache);
  const { project, compiler, graph } = workspace;
  const counts: Record<string, number> = {};
  for (const { kind } of graph.order) counts[kind] = (counts[kind] ?? 0) + 1;
  const summary = { counts, warnings: [...project.warnings, ...compiler.manifest.warnings] };
  if (call.options.writeJson !== false) {
    writeManifest(workspace);
    recordParse(project, summary);
  }
  return summary;
}
