import { type DaySet, only } from '../../calendar/day-set.ts';
import { type Day, FAR_PAST } from '../../calendar/day.ts';
import { labelOf } from '../../compile/node.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { Read } from '../../ledger/facts.ts';
import { daysOfRead } from '../../ledger/reads.ts';
import type { KeptDay } from '../../plan/decide.ts';
import type { Expiry } from '../../plan/expiry/due.ts';
import type { Plan } from '../../plan/plan.ts';
import type { Rename } from '../../plan/rename/find.ts';
import type { Step } from '../../plan/step.ts';
import type { Printer } from './printer.ts';
import { count, pad, widthOf } from './text.ts';

export const UP_TO_DATE = 'Everything is up to date.';

/** The steps that do something that a user can see. */
export function visibleSteps({ steps }: Plan): Step[] {
  return steps.filter(({ action, gates }) => action !== 'pass' || gates.length > 0);
}

export function printPlan(out: Printer, plan: Plan): void {
  const steps = visibleSteps(plan);
  const width = widestName(steps);
  for (const { node, name, action, day, dated, reason, gates, refusal, build } of steps) {
    const verb = action === 'pass' ? 'test' : action;
    const why = refusal ? `refused: ${refusal[0]?.message}` : reason;
    const tests = gates.length > 0 ? ` (${count(gates.length, 'test')})` : '';
    const windows = (dated ? (build?.reading.reads ?? []) : []).flatMap((read) => windowsOf(read, day));
    const reads =
      windows.length > 0
        ? `; reads ${windows.map(({ table, days }) => `${table} ${describeDays(days)}`).join(', ')}`
        : '';
    if (out.json)
      out.result(
        JSON.stringify({
          event: 'step',
          action: verb,
          node,
          name,
          day: dated ? day : null,
          reason: why,
          tests: gates.map((gate) => gate.name),
          reads: windows.map(({ table, days }) => ({
            table,
            days: days.map(({ from, to }) => ({ from: from === FAR_PAST ? null : from, to })),
          })),
        }),
      );
    else
      out.result(
        `${pad(dated ? day : '', day.length)}  ${pad(verb, 5)}  ${pad(name, width)}  ${out.colors.dim(why + tests + reads)}`,
      );
  }
  printExpiries(out, plan.expiries, 'Would expire');
  out.diagnostics(plan.warnings);
  printKept(out, plan.kept, (warnings) => out.diagnostics(warnings));
  out.info(
    steps.length === 0
      ? UP_TO_DATE
      : `${count(steps.length, 'step')} to do. This was a dry run, so nothing was changed.`,
    'summary',
    { steps: steps.length },
  );
}

export function printRenames(out: Printer, renames: readonly Rename[], verb: 'got' | 'would get'): void {
  for (const { node } of renames) {
    const [name, from] = [labelOf(node), node.config.renamed_from];
    out.info(`${name} ${verb} the table and the history of ${from}.`, 'renamed', { name, from });
  }
}

export function printExpiries(out: Printer, expiries: readonly Expiry[], verb: 'Expired' | 'Would expire'): void {
  for (const { node, name, days } of expiries)
    out.info(`${verb} ${name}: ${describeDays(days)}.`, 'expired', { node, name, days });
}

export function widestName(steps: readonly Step[]): number {
  return steps.reduce((widest, { name }) => Math.max(widest, widthOf(name)), 0);
}

function windowsOf(read: Read, day: Day): { table: string; days: DaySet }[] {
  const days = daysOfRead(read, day);
  return days ? [{ table: read.table, days }] : [];
}

export function describeDays(days: DaySet): string {
  return days
    .map(({ from, to }) => (from === to ? to : from === FAR_PAST ? `every day up to ${to}` : `${from} to ${to}`))
    .join(' and ');
}

/** A day that is kept though it is stale differs from what its inputs would give, so that is a warning. */
export function printKept(out: Printer, kept: readonly KeptDay[], warn: (warnings: Diagnostic[]) => void): void {
  const groups = new Map<string, KeptDay[]>();
  for (const each of kept) {
    const key = JSON.stringify([each.node, each.reason, each.isStale]);
    if (!groups.get(key)?.push(each)) groups.set(key, [each]);
  }
  for (const [first, ...others] of groups.values()) {
    if (!first) continue;
    const days = [first, ...others].flatMap(({ day }) => day ?? []);
    const which = days.length === 0 ? '' : `: ${describeDays(only(...days))}`;
    const message = `${first.name} is ${first.isStale ? 'out of date, but ' : ''}kept as it is (${first.reason})${which}.`;
    const hint = first.override && `${first.override} builds it from what is there now.`;
    if (first.isStale) warn([{ code: 'kept-stale', severity: 'warning', message, hint }]);
    else out.info(hint ? `${message} ${hint}` : message, 'kept', { days });
  }
}
