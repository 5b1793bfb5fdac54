import { existsSync, rmSync } from 'node:fs';
import { relative } from 'node:path';
import { Option } from 'commander';
import { type Diagnostic, WhError } from '../../diagnostics/diagnostic.ts';
import type { Orphan } from '../../lifecycle/orphans.ts';
import { isInside } from '../../project/files.ts';
import type { Project } from '../../project/project.ts';
import type { Call, CommandSpec } from '../call.ts';
import { EXIT, type ExitCode } from '../io.ts';
import { finishPendingErasure } from '../pending-erasure.ts';

interface CleanOptions {
  readonly orphans?: boolean;
  readonly yes?: boolean;
  readonly discardHistory?: boolean;
}

export const clean: CommandSpec<CleanOptions> = {
  examples: ['wh clean', 'wh clean --orphans'],
  options: () => [
    new Option('--orphans', 'drop the tables that wh built and no model owns any more'),
    new Option('-y, --yes', 'drop them without asking'),
    new Option('--discard-history', "drop even those whose rows can't be built again"),
  ],
  run: (call) => (call.options.orphans ? dropOrphans(call) : deleteGenerated(call)),
};

async function deleteGenerated(call: Call): Promise<ExitCode> {
  const project = await call.project();
  for (const folder of project.cleanTargets) await refuseToDelete(project, folder);
  for (const folder of project.cleanTargets.filter((path) => existsSync(path))) {
    rmSync(folder, { recursive: true });
    call.out.info(`Deleted ${relative(project.root, folder)}.`);
  }
  return EXIT.done;
}

async function refuseToDelete(project: Project, folder: string): Promise<void> {
  const {
    root,
    packages: [own],
  } = project;
  const sources = Object.values(own.files)
    .flat()
    .map(({ absolutePath }) => absolutePath);
  let precious = [root, ...sources].find((path) => isInside(folder, path));
  if (isInside(root, folder) && precious === undefined) {
    // dbt projects often keep a throwaway database in target/, but one with a ledger is history.
    const { warehouseWithLedgerIn } = await import('../../lifecycle/find-ledger.ts');
    precious = await warehouseWithLedgerIn(folder, project);
  }
  if (isInside(root, folder) && precious === undefined) return;
  throw new WhError({
    code: 'unsafe-clean',
    message: `clean won't delete ${folder}, which ${precious === undefined ? 'is outside the project' : `holds ${precious}`}.`,
    hint: 'List only generated folders under clean-targets. Nothing was deleted.',
  });
}

async function dropOrphans(call: Call<CleanOptions>): Promise<ExitCode> {
  const { withSession, withWarehouse } = await import('../../workspace/connect.ts');
  const { discard, findOrphans } = await import('../../lifecycle/orphans.ts');
  const { openJournal, storeLedger } = await import('../../plan/survey.ts');
  const { needsLedger } = await import('../../plan/assess.ts');
  const { findRenames } = await import('../../plan/rename/find.ts');
  const workspace = await call.workspace();
  await finishPendingErasure(call, workspace);
  return withWarehouse(workspace, { ...call.openOptions('write'), untilNeeded: true }, async (warehouse) => {
    const journal = await openJournal(workspace, warehouse);
    if (journal.isEmpty && !needsLedger(workspace.project)) {
      throw new WhError({
        code: 'no-ledger',
        message: "This warehouse has no ledger, so wh can't tell which of its tables it built. Nothing was dropped.",
        hint: 'Set skip_up_to_date: true under flags, and wh records what it builds from then on.',
      });
    }
    const { ledger } = journal;
    const claimed = (await findRenames(workspace, ledger, warehouse)).map(({ from }) =>
      ledger.keyOf({ relation: from }),
    );
    const found = (await findOrphans(workspace, ledger, warehouse)).filter(({ table }) => !claimed.includes(table));
    const orphans = found.filter(({ loss }) => loss === undefined || call.options.discardHistory);
    const spared = found.filter((orphan) => !orphans.includes(orphan)).map(historyAtRisk);
    if (found.length === 0) call.out.info('There are no orphans.');
    call.out.diagnostics(spared);
    const ending = spared.length > 0 ? EXIT.failed : EXIT.done;
    for (const { table, builtBy } of orphans) call.out.result(`${table} (built by ${builtBy})`);
    if (orphans.length === 0) return ending;
    await call.confirm('Drop these, with all their history?', 'Nothing was dropped.');
    await warehouse.beginWriting?.();
    await storeLedger(journal, warehouse);
    for (const orphan of orphans) await withSession(warehouse, (session) => discard(session, journal, orphan));
    call.out.info(`Dropped ${orphans.map(({ table }) => table).join(', ')}.`);
    return ending;
  });
}

function historyAtRisk({ table, loss }: Orphan): Diagnostic {
  return {
    code: 'history-at-risk',
    message: `${table} is not dropped, since its rows can't be built again: ${loss}.`,
    hint: 'If its model was renamed, give that renamed_from. To drop it all the same, pass --discard-history.',
  };
}
