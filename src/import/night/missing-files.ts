// What the scripts do on a day whose files haven't come.
import { resolve } from 'node:path';
import { localPath, normalLocation } from '../../hive/index.ts';
import { lookedFor, type ProgramCall } from '../shell/context.ts';
import type { Evaluation } from '../shell/evaluate.ts';

const INTAKE = /\b(?:load\s+data|alter\s+table\s+\S+\s+add)\s[^;]*;?/gi;

/** What a night does to its tables, apart from taking in files. */
function workOf(calls: readonly ProgramCall[]): string {
  const clients = calls.filter(({ program }) => /^(?:hive|beeline|spark\d?-sql)$/.test(program));
  const texts = clients.map(({ args, input = '' }) =>
    [input, ...args.filter((_, at) => /^-[ef]$/.test(args[at - 1] ?? ''))].join(';'),
  );
  return texts.map((text) => text.replaceAll(INTAKE, '').replaceAll(/\b(?:use|set)\s[^;]*|[\s;]/gi, '')).join('');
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
  const work = workOf(calls);
  return calls.flatMap((call) => {
    const path = lookedFor(call);
    if (path === undefined) return [];
    const other = without(path);
    if (other.givesUp || workOf(other.calls) !== work) return [];
    return [call.program === 'test' ? resolve(call.folder, path) : localPath(normalLocation(path), root ?? '/')];
  });
}
