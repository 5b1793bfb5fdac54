import { Option } from 'commander';
import type { CommandSpec } from '../call.ts';
import { EXIT } from '../io.ts';
import { environmentOption } from '../options.ts';

export const lsp: CommandSpec = {
  examples: ['wh lsp --stdio', 'wh lsp --stdio --env watch'],
  options: () => [
    new Option('--stdio', 'talk to the editor over standard input and output, which is the only way'),
    environmentOption('preview in this environment, and not in production'),
    // VS Code adds it. The server ends with its input anyway.
    new Option('--clientProcessId <id>').hideHelp(),
  ],
  async run(call) {
    const [{ serve }, { formatTable }, { default: picocolors }] = await Promise.all([
      import('../../lsp/index.ts'),
      import('../report/table.ts'),
      import('picocolors'),
    ]);
    const { stdin = () => process.stdin, stdout, signal } = call.io;
    const wasShutDown = await serve({
      input: stdin(),
      output: stdout,
      signal,
      project: call.projectOptions,
      environment: await call.environment(),
      cache: call.cacheOptions,
      formatRows: (rows) => formatTable(rows, picocolors.createColors(false)),
    });
    return wasShutDown ? EXIT.done : EXIT.failed;
  },
};
