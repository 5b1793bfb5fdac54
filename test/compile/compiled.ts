import { expect } from 'vitest';
import type { RenderOptions } from '../../src/compile/compiler.ts';
import { WhError } from '../../src/diagnostics/diagnostic.ts';
import { formatLocation } from '../../src/diagnostics/location.ts';
import { loadProject } from '../../src/project/load.ts';
import { newInvocation, openWorkspace, type Workspace } from '../../src/workspace/workspace.ts';
import { TestProject, type Files } from '../support/project.ts';

/** Makes a project one of dbt's. `more` is added to its project file. */
export function asDbt(more = ''): Files {
  return {
    'dbt_project.yml': `name: shop\nprofile: shop\n${more}`,
    'profiles.yml': 'shop: {target: dev, outputs: {dev: {type: duckdb, path: warehouse.duckdb}}}',
  };
}

export class Compiled {
  constructor(readonly workspace: Workspace) {}

  get ids() {
    return [...this.workspace.graph.nodes.keys()].sort();
  }

  get warnings() {
    return this.workspace.compiler.manifest.warnings.map(({ code }) => code);
  }

  /** By name or id. */
  node(name: string) {
    const found = this.workspace.graph.order.find((node) => node.name === name || node.id === name);
    if (!found) throw new Error(`No node ${name} among ${this.ids.join(', ')}`);
    return found;
  }

  table(name: string) {
    const node = this.node(name);
    return 'relation' in node ? `${node.relation.schema}.${node.relation.name}` : undefined;
  }

  render(name: string, options: Partial<RenderOptions> = {}) {
    const session = () => Promise.reject(new Error('The database was asked for'));
    return this.workspace.compiler.render(this.node(name), {
      day: '2024-03-01',
      isFirstDay: false,
      session,
      ...options,
    });
  }

  /** With blank space evened out. */
  async sql(name: string, options: Partial<RenderOptions> = {}) {
    return (await this.render(name, options)).sql.replaceAll(/\s+/g, ' ').trim();
  }
}

export async function compile(
  files: Files,
  options: { env?: Record<string, string>; vars?: string; target?: string } = {},
) {
  const project = loadProject({ projectDir: new TestProject(files).root, env: {}, ...options });
  return new Compiled(await openWorkspace(project, newInvocation('run')));
}

/** Each fault as `code at file:line:column`, then its hint if it has one. */
export async function faultsOf(work: Promise<unknown>) {
  const error: unknown = await work.then(() => undefined).catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(WhError);
  return (error as WhError).diagnostics.map(({ code, location, hint }) =>
    [`${code} at ${location && formatLocation(location)}`, ...(hint?.startsWith('Did you') ? [hint] : [])].join(' '),
  );
}
