import { join, resolve } from 'node:path';
import { ALL_DAYS, only } from '../calendar/day-set.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import type { Draft } from '../engine/draft.ts';
import type { Session } from '../engine/engine.ts';
import type { FileMove } from '../engine/file-moves.ts';
import type { Change } from '../ledger/change.ts';
import type { TableKey } from '../ledger/facts.ts';
import { logOutsideWrite } from '../ledger/outside-writes.ts';
import type { Built } from '../materialize/build.ts';
import { dayFolders } from '../materialize/external/files.ts';
import type { Plan } from '../plan/plan.ts';
import type { BuildOrder, Step } from '../plan/step.ts';
import { isInside } from '../project/files.ts';
import type { RunContext, StepContext } from './context.ts';

/** What the ledger is to say of the files that a build has left on its shelf. */
export function shelving({ key }: Step, { table }: BuildOrder, { outside }: Built): Change[] {
  return outside?.shelved ? [{ table, fact: 'shelved', days: only(key), value: outside.shelved }] : [];
}

/** Files can't wait for the publication if a hook or a model is about to look for them at their location. */
export async function placeIfAwaited(
  context: StepContext,
  { table }: BuildOrder,
  { outside }: Built,
  hasLateHooks: boolean,
): Promise<void> {
  const { warehouse, session, plan, workspace } = context;
  if (!warehouse.draft || !outside?.shelved) return;
  if (hasLateHooks || readerByPath(plan, workspace.project.root, outside.location))
    await placeFiles(context, session, warehouse.draft, [table]);
}

/** An environment's files never go to their location, so such a reader would silently get production's. */
export function refuseReaderByPath(
  { warehouse, plan, workspace }: StepContext,
  { name }: Step,
  { outside }: Built,
): void {
  const reader = warehouse.environment && outside && readerByPath(plan, workspace.project.root, outside.location);
  if (!reader) return;
  throw new WhError({
    code: 'read-by-path',
    message: `${reader} reads the files of ${name} by their path, where it would find production's and not the environment's.`,
    hint: `Have it read {{ ref('${name}') }}.`,
  });
}

/** Moves the files that these external models have on the draft's shelf to their locations, and points their views there. */
export async function placeFiles(
  { journal, workspace }: Pick<RunContext, 'journal' | 'workspace'>,
  session: Session,
  draft: Draft,
  tables: Iterable<TableKey>,
): Promise<void> {
  const waiting = [...tables].flatMap((table) => {
    const { record, shelved, built } = journal.ledger.of(table);
    return record?.placing && !shelved.isEmpty ? [{ table, record, placing: record.placing, shelved, built }] : [];
  });
  if (waiting.length === 0) return;
  draft.moveFiles(
    waiting.flatMap(({ record, placing: { replacesDaysOf: column }, shelved, built }) => {
      const location = resolve(workspace.project.root, record.output ?? '');
      const gone =
        column === undefined
          ? []
          : dayFolders(location, column).filter((name) => !built.has(name.slice(column.length + 1)));
      return [...shelved.stretches.map(({ value }) => value.move), ...removals(draft, location, gone)];
    }),
  );
  await session.begin();
  for (const { record, placing } of waiting) await session.write(record.relation, { kind: 'view', sql: placing.view });
  await journal.commit(
    session,
    waiting.flatMap(({ table, record, shelved }): Change[] => {
      const writtenAt = logOutsideWrite(workspace.project.target, journal.ledger, table, shelved.days);
      return [
        { table, record: { ...record, placing: undefined, writtenAt } },
        { table, fact: 'shelved', days: ALL_DAYS, value: null },
      ];
    }),
  );
}

/** The moves that take these entries of a folder away, to where an undo finds them. */
export function removals(draft: Draft, location: string, names: readonly string[]): FileMove[] {
  return names.map((name) => ({ final: join(location, name), kept: join(draft.newFolder(location), name) }));
}

/** The name of a step that reads files at `location` by their path, and so wouldn't find them on a shelf. */
function readerByPath({ steps }: Plan, root: string, location: string): string | undefined {
  const reaches = (path: string): boolean => {
    const [fixed = ''] = path.split(/[*?[]/);
    const [start, files] = [resolve(root, fixed), resolve(root, location)];
    return isInside(files, start) || (fixed !== path && files.startsWith(start));
  };
  return steps.find(({ build }) => build?.reading.outside.some(({ paths = [] }) => paths.some(reaches)))?.name;
}
