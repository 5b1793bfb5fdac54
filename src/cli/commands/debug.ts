import { Option } from 'commander';
import { isPython } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import { DBT_VERSION, installedVersion } from '../../project/installation.ts';
import type { Project } from '../../project/project.ts';
import type { Call, CommandSpec } from '../call.ts';
import { EXIT } from '../io.ts';

interface Options {
  readonly connection?: boolean;
  readonly configDir?: boolean;
}

export const debug: CommandSpec<Options> = {
  examples: ['wh debug', 'wh debug --target prod --connection'],
  options: () => [
    new Option('--connection', 'try only the connection to the warehouse'),
    new Option('--config-dir', 'print only the folder of profiles.yml, or of the project if it has none'),
  ],
  async run(call) {
    const { out, options } = call;
    if (options.configDir) {
      const { profilesPath, root } = await call.project();
      out.result(profilesPath ?? root);
      return EXIT.done;
    }
    out.info(`wh ${installedVersion()} on Node ${process.versions.node}, following dbt ${DBT_VERSION}`);
    let project: Project | undefined;
    const results = [await check(call, 'Project', async () => (project = await call.project()).root)];
    if (project) {
      for (const [label, work] of checksOf(call, project)) results.push(await check(call, label, work));
    }
    if (results.includes(false)) return EXIT.failed;
    out.info('All checks passed.');
    return EXIT.done;
  },
};

type Check = readonly [label: string, work: () => Promise<string> | string];

/** Prints what `work` found, or its faults, and tells whether it had none. */
async function check({ out }: Call, ...[label, work]: Check): Promise<boolean> {
  const heading = `${label}:`.padEnd(12);
  try {
    const found = await work();
    out.info(`${heading}${found}`, 'check', { check: label, passed: true });
    return true;
  } catch (error) {
    if (!(error instanceof WhError)) throw error;
    out.failure(`${heading}failed`, 'check', { check: label, passed: false });
    out.diagnostics(error.diagnostics);
    return false;
  }
}

function checksOf(call: Call<Options>, project: Project): Check[] {
  const { profilesPath, packages, targetContext } = project;
  const settings = ['name', 'type', 'path', 'host', 'port', 'user', 'database', 'schema', 'threads'].flatMap((name) => {
    const value = targetContext[name];
    return typeof value === 'string' || typeof value === 'number' ? `${name} ${value}` : [];
  });
  const checks: Check[] = [
    ['Target', () => settings.join(', ')],
    ['Connection', () => tryConnection(call, project)],
  ];
  if (profilesPath !== undefined) checks.unshift(['Profiles', () => profilesPath]);
  if (call.options.connection) return checks;
  const installed = packages.filter(({ role }) => role === 'installed').map(({ name }) => name);
  checks.push(['Packages', () => installed.join(', ') || 'none']);
  if (packages.some(({ files }) => files.models.some((file) => isPython({ file })))) {
    const python = async (): Promise<string> =>
      (await import('../../materialize/python/process.ts')).describePython(project, call.io.signal);
    checks.push(['Python', python]);
  }
  return checks;
}

/** It only reads, so it neither creates a warehouse nor gets in the way of a run. */
async function tryConnection(call: Call, project: Project): Promise<string> {
  const [{ engineOf }, { withSession }] = await Promise.all([
    import('../../workspace/workspace.ts'),
    import('../../workspace/connect.ts'),
  ]);
  const warehouse = await (await engineOf(project)).open(call.openOptions('read'));
  try {
    await withSession(warehouse, (session) => session.query('select 1'));
    return 'works';
  } finally {
    await warehouse.close();
  }
}
