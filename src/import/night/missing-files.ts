// What the scripts do on a day whose files haven't come.
import { posix, resolve } from 'node:path';
import { localPath, normalLocation } from '../../hive/index.ts';
import { lookedFor, questionOf, type ProgramCall } from '../shell/context.ts';
import type { Evaluation } from '../shell/evaluate.ts';
import { hasDay } from '../symbols.ts';

const INTAKE = /\b(?:load\s+data|alter\s+table\s+\S+\s+add)\s[^;]*;?/gi;

/** What a night does to its tables, apart from taking in files. */
function workOf(calls: readonly ProgramCall[]): string[] {
  const clients = calls.filter(({ program }) => /^(?:hive|beeline|spark\d?-sql)$/.test(program));
  const texts = clients.map(({ args, input = '' }) =>
    [input, ...args.filter((_, at) => /^-[ef]$/.test(args[at - 1] ?? ''))].join(';'),
  );
  return texts
    .map((text) => text.replaceAll(INTAKE, '').replaceAll(/\b(?:use|set)\s[^;]*|\s/gi, ''))
    .join(';')
    .split(';')
    .filter(Boolean);
}

/**
 * The local paths whose absence only makes the scripts skip a load. Where it makes them stop or skip more, an empty
 * day would give other rows than they did, so the day must fail instead.
 */
export function dispensablePaths(
  { calls }: Evaluation,
  without: (path: string) => Evaluation,
  root: string | undefined,
): string[] {
  const work = workOf(calls).join();
  return calls.flatMap((call) => {
    const path = lookedFor(call);
    if (path === undefined) return [];
    const other = without(path);
    if (other.givesUp || workOf(other.calls).join() !== work) return [];
    return [call.program === 'test' ? resolve(call.folder, path) : localPath(normalLocation(path), root ?? '/')];
  });
}

/**
 * The paths and programs on whose failure the scripts run other statements, as a check for holidays does. To take
 * their success for granted would give wrong rows on the other days. A path that a source would miss is not one.
 */
export function undecidedQuestions({ calls }: Evaluation, without: (path: string) => Evaluation): string[] {
  const work = new Set(workOf(calls));
  const used = calls.flatMap((call) => (lookedFor(call) === undefined ? [...call.args, call.input] : [])).join('\n');
  return [...new Set(calls.flatMap((call) => questionOf(call) ?? []))].filter((question) => {
    if (used.includes(hasDay(posix.dirname(question)) ? posix.dirname(question) : question)) return false;
    const other = without(question);
    return !other.givesUp && workOf(other.calls).some((statement) => !work.has(statement));
  });
}
