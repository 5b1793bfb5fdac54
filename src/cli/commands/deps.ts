import { Option } from 'commander';
import type { CommandSpec } from '../call.ts';
import { EXIT } from '../io.ts';

export const deps: CommandSpec<{ readonly upgrade?: boolean; readonly lock?: boolean }> = {
  examples: ['wh deps', 'wh deps --upgrade'],
  options: () => [
    new Option('--upgrade', 'take the newest allowed releases and commits, not the locked ones'),
    new Option('--lock', 'write package-lock.yml and install nothing'),
  ],
  async run(call) {
    const { installPackages } = await import('../../project/deps/install.ts');
    const { upgrade, lock } = call.options;
    const packages = await installPackages(call.projectOptions, {
      upgrade,
      lockOnly: lock,
      signal: call.io.signal,
      warn: (warning) => call.warn([warning]),
    });
    if (packages.length === 0) call.out.info('There is nothing to install: packages.yml lists no packages.');
    for (const { name, origin } of packages)
      call.out.info(`${lock ? 'Locked' : 'Installed'} ${name} from ${origin}`, 'package', { name, origin });
    return EXIT.done;
  },
};
