/**
 * How each kind of node is stored, with a file or a folder for each kind. A materializer takes a `Build`, writes
 * through its session and returns a `Built`. It leaves the transaction, the tests and the ledger to the runner.
 */
import { labelOf, type ModelNode } from '../compile/node.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import { MODEL_KINDS } from '../project/applicability.ts';
import { modelStorage, type Storage } from '../project/storage.ts';
import type { Build, Built } from './build.ts';
import { locateInNode } from './columns.ts';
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

/** Writes one node for one day, in the build's open transaction. */
export function materialize(build: Build): Promise<Built> {
  const { node } = build;
  if (node.kind === 'source') return buildSource({ ...build, node });
  warnOfGrants(build);
  if (node.kind === 'seed') return buildSeed({ ...build, node });
  const model = { ...build, node };
  if (hasCustomMaterialization(node, build.compiler))
    return buildCustom(model, (kind) => buildAs(modelStorage(node.config, kind), model));
  return buildAs(node.storage, model);
}

/** No engine applies them. Where they would matter, the node has been refused. */
function warnOfGrants(build: Build): void {
  if (Object.keys(build.node.config.grants ?? {}).length === 0) return;
  const message = `The grants of ${labelOf(build.node)} weren't applied: the database has no users.`;
  build.warn({
    code: 'no-grants',
    message,
    hint: 'Remove them for this target.',
    location: locateInNode(build, 'grants'),
  });
}

function buildAs(storage: Storage, build: Build<ModelNode>): Promise<Built> {
  switch (storage.kind) {
    case 'view':
      return buildView(build);
    case 'table':
      return buildTable(build);
    case 'table function':
      return buildTableFunction(build);
    case 'daily':
      return buildDaily(build, storage.dayColumn);
    case 'batches':
      return build.daily ? buildReplayed(build) : buildIncremental(build);
    case 'microbatch':
      return buildMicrobatch(build);
    case 'snapshot':
      return buildSnapshot(build);
    case 'clock snapshot':
      return buildDbtSnapshot(build);
    case 'external':
      return buildExternal(build, storage.dayColumn);
    default:
      throw unknownKind(build);
  }
}

function unknownKind(build: Build): WhError {
  const { materialized } = build.node.config;
  return new WhError({
    code: 'unknown-materialization',
    message: `There is no materialization "${materialized}".`,
    hint: didYouMean(materialized, MODEL_KINDS) ?? `Use one of ${MODEL_KINDS.join(', ')}.`,
    location: locateInNode(build, 'materialized'),
  });
}
