import { Argument, Option } from 'commander';
import type { CommandSpec } from '../call.ts';
import { EXIT } from '../io.ts';
import { count, listed } from '../report/text.ts';

export const ls: CommandSpec<{ readonly output: 'text' | 'json' }> = {
  examples: ['wh env ls'],
  options: () => [new Option('--output <format>', 'how to print them').choices(['text', 'json']).default('text')],
  async run(call) {
    const { listEnvironments } = await import('../../environment/index.ts');
    const { engineOf } = await import('../../workspace/workspace.ts');
    const { out, options } = call;
    const found = await listEnvironments(await engineOf(await call.project()), call.openOptions('read'));
    if (options.output === 'json' || out.json) {
      out.result(JSON.stringify(found));
      return EXIT.done;
    }
    if (found.length === 0) out.aside('There are no environments. Start one with: wh run --env NAME');
    const width = Math.max(...found.map(({ name }) => name.length));
    for (const { name, state, tables } of found) {
      const held = tables.length === 0 ? '' : `${count(tables.length, 'table')}: ${listed(tables)}`;
      out.result(`${name.padEnd(width)}  ${state.padEnd(8)}  ${held}`.trimEnd());
    }
    return EXIT.done;
  },
};

export const drop: CommandSpec = {
  examples: ['wh env drop dev'],
  arguments: () => [new Argument('<name>', 'the environment to delete, with its tables and files')],
  async run(call) {
    const { environmentName, requireEnvironment } = await import('../../environment/index.ts');
    const { engineOf } = await import('../../workspace/workspace.ts');
    const name = environmentName(call.args[0] ?? '');
    const engine = await engineOf(await call.project());
    await requireEnvironment(engine, name);
    await (await engine.environments()).drop(name, call.openOptions('write'));
    call.out.info(`Dropped the environment "${name}".`);
    return EXIT.done;
  },
};
