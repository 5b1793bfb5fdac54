import type { RelationNode } from '../compile/node.ts';
import { type EventTime, WHOLE } from '../ledger/facts.ts';
import type { Planning } from './planning.ts';
import type { BuildOrder } from './step.ts';

/** The batches that a microbatch model is to build: those that were asked for, and those that an earlier run left. */
export function eventTimesOf(node: RelationNode, { request, ledger }: Planning): BuildOrder['eventTimes'] {
  if (node.storage.kind !== 'microbatch') return undefined;
  const left: readonly EventTime[] =
    request.batchesLeft?.get(node.id) ?? ledger.of(node).unfinished.get(WHOLE)?.eventTimes ?? [];
  const isResumed = left.length > 0 && (request.retry === true || request.batchesLeft !== undefined);
  if (isResumed) return { times: left, only: true, isResumed };
  const asked = request.eventTime ? [request.eventTime] : [];
  return { times: [...left, ...asked], only: asked.length > 0, isResumed };
}
