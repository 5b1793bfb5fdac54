import { Option } from 'commander';
import { WhError } from '../../diagnostics/diagnostic.ts';
import type { Undoing } from '../../lifecycle/undo.ts';
import type { CommandSpec } from '../call.ts';
import { EXIT } from '../io.ts';
import { spans } from '../report/text.ts';

export const undo: CommandSpec<{ readonly yes?: boolean }> = {
  examples: ['wh undo', 'wh undo --yes'],
  options: () => [new Option('-y, --yes', 'go back without asking')],
  async run(call) {
    const { engineOf } = await import('../../workspace/workspace.ts');
    const { describeUndo, goBack } = await import('../../lifecycle/undo.ts');
    // The models aren't compiled, since a broken one may be the very reason to go back.
    const project = await call.project();
    const { openEarlierState } = await engineOf(project);
    if (!openEarlierState) {
      throw new WhError({
        code: 'cannot-undo',
        message: `The target "${project.target.name}" builds in place, so it keeps no earlier state.`,
        hint: 'Only a DuckDB file with publish: rename does.',
      });
    }
    const earlier = await openEarlierState(call.openOptions('write'));
    if (!earlier) {
      throw new WhError({
        code: 'cannot-undo',
        message: 'There is no earlier state to go back to.',
        hint: 'Only the state before the last run is kept. There is none after a first run, an undo or an erasure.',
      });
    }
    try {
      call.out.result(formatUndoing(describeUndo(earlier, project.target.database), earlier.replacedAt));
      await call.confirm('Go back?', 'Nothing was changed.');
      await goBack(earlier, project.target);
    } finally {
      await earlier.close();
    }
    call.out.info('The warehouse is as it was before that run.');
    return EXIT.done;
  },
};

function formatUndoing({ tables, staying }: Undoing, at: Date): string {
  const lines = tables.map(({ table, fate, lostDays }) => {
    const days = spans(lostDays);
    return `  ${table} is ${fate}${days && fate === 'restored' ? `, without ${days}` : ''}`;
  });
  return [
    `Going back to before the run that was published at ${at.toISOString().slice(0, 19).replace('T', ' ')} UTC:`,
    ...lines,
    "It can't take back:",
    ...[...staying, 'what hooks did outside the file', 'what others have read or copied since'].map(
      (each) => `  ${each}`,
    ),
    'What that run loaded can be loaded again only if its inputs still have it.',
  ].join('\n');
}
