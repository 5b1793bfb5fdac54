import { WhError } from '../diagnostics/diagnostic.ts';
import { diffEnvironment, type TableDiff } from '../diff/environment.ts';
import { type EnvironmentSummary, inEnvironment, listEnvironments } from '../environment/index.ts';
import { withoutWaiting, withWarehouse } from '../workspace/connect.ts';
import { engineOf, type Workspace } from '../workspace/workspace.ts';
import type { SiteChange, SiteEnvironment } from './data.ts';
import { isHidden } from './hidden.ts';

/** What `wh env ls` and `wh diff --env` say, without any value of a row, since a site is handed round. */
export async function describeEnvironments(workspace: Workspace): Promise<SiteEnvironment[]> {
  const { project, invocation } = workspace;
  const production = invocation.environment === undefined ? workspace.engine : await engineOf(project);
  const describe = async ({ name, state }: EnvironmentSummary): Promise<SiteEnvironment> => {
    if (state !== 'current') return { name, state };
    const engine = inEnvironment(production, name, () => {});
    const inside = { ...workspace, engine, invocation: { ...invocation, environment: name } };
    const selected = workspace.graph.order.filter((node) => !isHidden(node));
    const review = await withWarehouse(inside, withoutWaiting(), (warehouse) =>
      diffEnvironment(inside, warehouse, { selected, key: undefined, samples: 0 }),
    ).catch(unlessRefused);
    return { name, state, changes: review?.tables.map(changeOf) };
  };
  const described: SiteEnvironment[] = [];
  for (const summary of (await listEnvironments(production, withoutWaiting()).catch(unlessRefused)) ?? [])
    described.push(await describe(summary));
  return described;
}

/** The site is worth having without them, and the commands say what is wrong. */
function unlessRefused(error: unknown): undefined {
  if (!(error instanceof WhError)) throw error;
}

function changeOf({ node, isNew, days, comparison: { columns, rows } }: TableDiff): SiteChange {
  return {
    node: node.id,
    isNew,
    days,
    rows,
    columns: [
      ...columns.added.map(({ name }) => `${name} added`),
      ...columns.removed.map(({ name }) => `${name} removed`),
      ...columns.retyped.map(({ name, was, type }) => `${name} from ${was} to ${type}`),
    ],
  };
}
