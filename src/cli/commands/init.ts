import { cpSync, existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { Argument, Option } from 'commander';
import { messageOf, WhError } from '../../diagnostics/diagnostic.ts';
import { installedPath } from '../../project/installation.ts';
import { findProjectRoot } from '../../project/project-file.ts';
import type { CommandSpec } from '../call.ts';
import { EXIT } from '../io.ts';

export const init: CommandSpec<{ readonly schemas?: boolean }> = {
  examples: ['wh init shop', 'wh init --schemas'],
  options: () => [new Option('--schemas', 'write only the YAML schemas, into a project that is there already')],
  arguments: () => [new Argument('[name]', 'a new or empty folder, which also names the project (default: this one)')],
  async run(call) {
    const folder = resolve(call.options.projectDir ?? '.', call.args[0] ?? '.');
    if (call.options.schemas) {
      const written = writeSchemas(findProjectRoot(call.args[0] ? folder : call.options.projectDir, call.io.env));
      call.out.info(`Wrote the schemas in ${written}.`, 'initialized', { folder: written });
      return EXIT.done;
    }
    writeStarter(folder);
    const path = relative('.', folder);
    const enter = path === '' ? [] : [`cd ${/^[\p{L}\d_./-]+$/u.test(path) ? path : JSON.stringify(path)}`];
    const steps = [...enter, 'wh run', 'wh show --select customer_features'].map((step) => `  ${step}`);
    call.out.info([`Wrote a project in ${folder}. To build it:`, '', ...steps].join('\n'), 'initialized', { folder });
    return EXIT.done;
  },
};

function writeStarter(folder: string): void {
  try {
    const found = existsSync(folder) ? readdirSync(folder).find((name) => !HARMLESS.includes(name)) : undefined;
    if (found !== undefined) throw new Error(`it already holds ${found}`);
    cpSync(installedPath('starter'), folder, { recursive: true, dereference: true });
    // npm leaves a file named .gitignore out of a package.
    renameSync(join(folder, 'gitignore'), join(folder, '.gitignore'));
    const settings = join(folder, 'project.yml');
    writeFileSync(settings, readFileSync(settings, 'utf8').replace('name: starter', `name: "${projectName(folder)}"`));
    writeSchemas(folder);
    nameSchemas(folder);
  } catch (error) {
    throw new WhError({
      code: 'init-failed',
      message: `Can't write a project in ${folder}: ${messageOf(error)}.`,
      hint: 'Name a new or empty folder, as in `wh init shop`.',
    });
  }
}

const SCHEMAS = '.schemas';

/** A copy, since the place where wh is installed differs from one machine to the next. */
function writeSchemas(root: string): string {
  cpSync(installedPath('schemas'), join(root, SCHEMAS), { recursive: true, dereference: true });
  return join(root, SCHEMAS);
}

/** The YAML language server reads this first line, in whichever editor it runs. */
function nameSchemas(root: string): void {
  const properties = readdirSync(join(root, 'models')).filter((name) => name.endsWith('.yml'));
  const prepend = (path: string, schema: string): void =>
    writeFileSync(path, `# yaml-language-server: $schema=${schema}\n${readFileSync(path, 'utf8')}`);
  prepend(join(root, 'project.yml'), `${SCHEMAS}/project.schema.json`);
  for (const name of properties) prepend(join(root, 'models', name), `../${SCHEMAS}/properties.schema.json`);
}

/** What a folder may hold once it is a repository, or has wh installed in it. */
const HARMLESS = ['.git', '.DS_Store', 'node_modules', 'package.json', 'package-lock.json'];

export function projectName(folder: string): string {
  const name = basename(folder).replace(/[^\p{L}\d_]+/gu, '_');
  // The macro library and dbt's macros have these two names.
  return /^(\d|wh$|dbt$)/.test(name) ? `project_${name}` : name;
}
