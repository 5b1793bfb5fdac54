import { labelOf } from '../../compile/node.ts';
import type { Plan } from '../../plan/plan.ts';
import type { Step } from '../../plan/step.ts';
import type { Printer } from './printer.ts';
import { widestLabel } from './table.ts';
import { count, pad } from './text.ts';

export const UP_TO_DATE = 'Everything is up to date.';

/** The steps that do something that a user can see. */
export function visibleSteps({ steps }: Plan): Step[] {
  return steps.filter(({ action, gates }) => action !== 'pass' || gates.length > 0);
}

export function printPlan(out: Printer, plan: Plan): void {
  const steps = visibleSteps(plan);
  const width = widestLabel(steps);
  for (const { node, action, day, dated, reason, gates, refusal } of steps) {
    const verb = action === 'pass' ? 'test' : action;
    const why = refusal ? `refused: ${refusal.message}` : reason;
    const tests = gates.length > 0 ? ` (${count(gates.length, 'test')})` : '';
    if (out.json)
      out.result(
        JSON.stringify({
          event: 'step',
          action: verb,
          node: node.id,
          name: labelOf(node),
          day: dated ? day : null,
          reason: why,
          tests: gates.map(({ name }) => name),
        }),
      );
    else
      out.result(
        `${pad(dated ? day : '', day.length)}  ${pad(verb, 5)}  ${pad(labelOf(node), width)}  ${out.colors.dim(why + tests)}`,
      );
  }
  printKept(out, plan);
  out.info(
    steps.length === 0
      ? UP_TO_DATE
      : `${count(steps.length, 'step')} to do. This was a dry run, so nothing was changed.`,
    'summary',
    { steps: steps.length },
  );
}

export function printKept(out: Printer, { kept }: Plan): void {
  const byNode = new Map<string, string[]>();
  for (const { node, day, reason } of kept) {
    const key = `${labelOf(node)} is kept as it is (${reason})`;
    byNode.set(key, [...(byNode.get(key) ?? []), day]);
  }
  for (const [text, days] of byNode)
    out.info(`${text}: ${days.length > 3 ? count(days.length, 'day') : days.join(', ')}.`, 'kept', { days });
}
