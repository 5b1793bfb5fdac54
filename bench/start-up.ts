import { equal, match } from 'node:assert';
import type { Bench } from './bench.ts';
import { measure, measuredRun, withProject } from './measured-run.ts';

export function help(bench: Bench): Promise<void> {
  const repeats = bench.settings.repeats * 10;
  return withProject({ 'empty.cjs': '' }, async (root) => {
    const [wh, node] = await bench.race('wh --help', [
      { name: 'wh', repeats, run: () => measuredRun(root, ['--help']), check: ({ output }) => match(output, /^Usage/) },
      {
        name: 'bare Node',
        repeats,
        run: () => measure(root, [process.execPath, 'empty.cjs']),
        check: ({ output }) => equal(output, ''),
      },
    ]);
    bench.target('milliseconds over bare Node', (wh.seconds - node.seconds) * 1000, { atMost: 50 });
  });
}
