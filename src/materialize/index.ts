import { labelOf, type ModelNode } from '../compile/node.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import { isDaySnapshot } from '../graph/cadence.ts';
import type { Build, Built } from './build.ts';
import { placeOf } from './columns.ts';
import { buildCustom, hasCustomMaterialization } from './custom.ts';
import { buildDaily } from './daily.ts';
import { buildDbtSnapshot } from './snapshot/by-clock.ts';
import { buildExternal } from './external/index.ts';
import { buildIncremental } from './incremental/index.ts';
import { buildSeed, buildSource } from './input.ts';
import { buildMicrobatch } from './microbatch/index.ts';
import { buildReplayed } from './incremental/replayed.ts';
import { buildSnapshot } from './snapshot/by-day.ts';
import { buildTableFunction } from './table-function.ts';
import { buildTable, buildView } from './whole.ts';

type Materializer = (build: Build<ModelNode>) => Promise<Built>;

const KINDS: Readonly<Record<string, Materializer>> = {
  view: buildView,
  table: buildTable,
  external: buildExternal,
  table_function: buildTableFunction,
  snapshot: (build) => (isDaySnapshot(build.node) ? buildSnapshot(build) : buildDbtSnapshot(build)),
  incremental(build) {
    const { day_column, incremental_strategy } = build.node.config;
    if (day_column !== undefined) return buildDaily(build, day_column);
    if (incremental_strategy === 'microbatch') return buildMicrobatch(build);
    return build.daily ? buildReplayed(build) : buildIncremental(build);
  },
};

/** Writes one node for one day, in the build's open transaction. */
export function materialize(build: Build): Promise<Built> {
  const { node } = build;
  if (node.kind === 'source') return buildSource({ ...build, node });
  warnOfGrants(build);
  if (node.kind === 'seed') return buildSeed({ ...build, node });
  const model = { ...build, node };
  if (hasCustomMaterialization(node, build.compiler)) return buildCustom(model, (kind) => buildAs(kind, model));
  return buildAs(node.config.materialized, model);
}

/** No engine applies them. Where they would matter, the node has been refused. */
function warnOfGrants(build: Build): void {
  if (Object.keys(build.node.config.grants ?? {}).length === 0) return;
  const message = `The grants of ${labelOf(build.node)} weren't applied: the database has no users.`;
  build.warn({ code: 'no-grants', message, hint: 'Remove them for this target.', location: placeOf(build, 'grants') });
}

function buildAs(kind: string, build: Build<ModelNode>): Promise<Built> {
  const materializer = Object.hasOwn(KINDS, kind) ? KINDS[kind] : undefined;
  if (materializer) return materializer(build);
  throw new WhError({
    code: 'unknown-materialization',
    message: `There is no materialization "${kind}".`,
    hint: didYouMean(kind, Object.keys(KINDS)) ?? `Use one of ${Object.keys(KINDS).join(', ')} or ephemeral.`,
    location: placeOf(build, 'materialized'),
  });
}
