import { isTest, labelOf } from '../compile/node.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { redact } from '../diagnostics/secrets.ts';
import { isFailure } from '../run/outcome.ts';
import { describeFault, reasonOf } from '../run/reason.ts';
import type { RunResult } from '../run/run.ts';
import { describeTotals, type Totals, totalsOf } from '../run/totals.ts';

/** The body of the format `json`, and what a template sees. It has names, days and counts, and no error's own text. */
export interface Message {
  readonly event: 'failed' | 'recovered' | 'test';
  readonly project: string;
  readonly target: string | null;
  readonly command: string;
  /** One line. */
  readonly title: string;
  /** All of it, for people. */
  readonly text: string;
  readonly totals: Totals;
  readonly failures: readonly Failure[];
}

export interface Failure {
  readonly name: string;
  /** The first that it failed on, and how many there were. */
  readonly day: string | null;
  readonly days: number;
  readonly reason: string;
}

export interface Sender {
  readonly project: string;
  readonly target: string | undefined;
  readonly command: string;
}

/** A chat refuses a long message, and one broken source can fail hundreds of models. */
const MOST_FAILURES = 10;

export function failureMessage(sender: Sender, { outcomes, hooks, interrupted }: RunResult): Message {
  const failures = new Map<string, Failure>();
  const failed = outcomes.filter(isFailure).sort((a, b) => (a.day ?? '').localeCompare(b.day ?? ''));
  for (const outcome of failed) {
    const { node, day = null, failures: rows = 0 } = outcome;
    const name = isTest(node) ? `test ${labelOf(node)}` : labelOf(node);
    const reason = reasonOf(outcome) ?? `${rows} ${rows === 1 ? 'row' : 'rows'} failed`;
    const first = failures.get(node.id) ?? { name, day, days: 0, reason };
    failures.set(node.id, { ...first, days: first.days + Number(day !== null) });
  }
  for (const { hook, diagnostics } of hooks.filter(({ status }) => status === 'error'))
    failures.set(hook.name, undated(hook.name, describeFault(diagnostics, 'it has an error')));
  const totals = totalsOf(outcomes);
  return compose(sender, 'failed', interrupted ? 'was interrupted' : 'failed', [...failures.values()], totals);
}

/** For a run that ended without a result, as on a broken project or a locked warehouse. */
export function errorMessage(sender: Sender, diagnostics: readonly Diagnostic[], interrupted: boolean): Message {
  const failures = interrupted
    ? []
    : diagnostics.map((each) => undated('wh', describeFault([each], 'there is an error')));
  return compose(sender, 'failed', interrupted ? 'was interrupted' : "couldn't run", failures);
}

export function recoveryMessage(sender: Sender, { outcomes }: RunResult): Message {
  return compose(sender, 'recovered', 'has recovered', [], outcomes.length > 0 ? totalsOf(outcomes) : undefined);
}

/** It has all that a real one has, so that it shows the mistakes of a template. */
export function trialMessage(sender: Sender): Message {
  const failure = { name: 'example', day: '2022-06-08', days: 1, reason: 'this is only a "test"' };
  return compose(sender, 'test', 'can reach this webhook', [failure]);
}

function undated(name: string, reason: string): Failure {
  return { name, day: null, days: 0, reason };
}

function compose(
  { project, target, command }: Sender,
  event: Message['event'],
  verb: string,
  all: readonly Failure[],
  totals?: Totals,
): Message {
  const failures = all.slice(0, MOST_FAILURES);
  const title = `${project}${target === undefined ? '' : ` (${target})`}: wh ${command} ${verb}`;
  const lines = [
    totals ? `${title}: ${describeTotals(totals)}.` : `${title}.`,
    ...failures.map(({ name, day, days, reason }) => {
      const when = day === null ? '' : days > 1 ? ` on ${days} days from ${day}` : ` on ${day}`;
      return `- ${name}${when}: ${reason}`;
    }),
    ...(all.length > failures.length ? [`- and ${all.length - failures.length} more`] : []),
  ];
  const text = lines.join('\n');
  const message = {
    event,
    project,
    target: target ?? null,
    command,
    title,
    text,
    totals: totals ?? totalsOf([]),
    failures,
  };
  const hide = (key: string, value: unknown): unknown =>
    typeof value === 'string' && key !== 'event' ? redact(value) : value;
  return JSON.parse(JSON.stringify(message, hide)) as Message;
}
