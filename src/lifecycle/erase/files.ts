import { resolve } from 'node:path';
import type { Day } from '../../calendar/day.ts';
import type { ModelNode, Node } from '../../compile/node.ts';
import type { Session } from '../../engine/engine.ts';
import { cellToText } from '../../engine/result.ts';
import { WHOLE } from '../../ledger/facts.ts';
import { destinationOf } from '../../materialize/external/location.ts';
import { buildExternal } from '../../materialize/external/index.ts';
import { dayColumnOf } from '../../project/storage.ts';
import { type RunContext, stepContextOf } from '../../run/context.ts';
import { newBuild } from '../../run/step/new-build.ts';

/** Why the files of an external model can't be written again from what its view shows. */
export function whyFilesStay(context: RunContext, node: Node): string | undefined {
  if (node.kind !== 'model' || node.storage.kind !== 'external') return undefined;
  const { project, compiler } = context.workspace;
  const { location, format } = destinationOf({
    node,
    project,
    compiler,
    renderOptions: { day: heldDay(context, node) },
  });
  const output = context.journal.ledger.of(node).record?.output ?? location;
  if (resolve(project.root, output) !== resolve(project.root, location)) return `its files are still at ${output}`;
  const keepsTypes = format.name === 'parquet' || context.outline.isDaily(node) || project.behaviour.exact_seed_types;
  return keepsTypes && node.config[`${format.name}_read_options`] === undefined
    ? undefined
    : `its files, ${output}, aren't read back exactly as they were written; build it again`;
}

/** Writes the files that have such rows again without them, and keeps no copy of the old ones. */
export async function removeFromFiles(
  context: RunContext,
  session: Session,
  node: ModelNode,
  condition: string,
): Promise<void> {
  const column = dayColumnOf(node.storage);
  const dayOfRow =
    column === undefined ? `'${heldDay(context, node)}'` : `cast(${session.dialect.quoteName(column)} as string)`;
  const from = `from ${session.read(node.relation)} as stored`;
  const { rows } = await session.query(`select distinct ${dayOfRow} ${from} where ${condition}`);
  for (const day of rows.map(([cell = null]) => cellToText(cell))) {
    await session.begin();
    const rest = await session.stage(`select * ${from} where ${dayOfRow} = '${day}' and not ${condition}`);
    const build = newBuild(stepContextOf(context, session, day), node, { existing: 'view' });
    const { outside } = await buildExternal(
      { ...build, node, shelf: undefined, render: async () => `select * from ${rest} as rest` },
      column,
    );
    await outside?.publish();
    await session.commit([]);
  }
}

function heldDay({ journal, plan }: RunContext, node: ModelNode): Day {
  return journal.ledger.of(node).built.get(WHOLE)?.day ?? plan.days.last;
}
