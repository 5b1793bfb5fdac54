import type { CommandSpec } from '../call.ts';
import { EXIT } from '../io.ts';
import { count } from '../report/text.ts';

export const parse: CommandSpec = {
  examples: ['wh parse', 'wh parse --no-partial-parse'],
  async run(call) {
    const { writeManifest } = await import('../../artifacts/index.ts');
    const workspace = await call.workspace();
    if (call.options.writeJson !== false) writeManifest(workspace);
    const counts: Record<string, number> = {};
    for (const { kind } of workspace.graph.order) counts[kind] = (counts[kind] ?? 0) + 1;
    const found = Object.entries(counts).map(([kind, number]) =>
      count(number, kind.replace('_', ' ')).replace('analysiss', 'analyses'),
    );
    call.out.info(`Found ${found.join(', ') || 'no nodes'}.`, 'parsed', { counts });
    return EXIT.done;
  },
};
