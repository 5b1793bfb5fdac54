import { createContext, Script } from 'node:vm';
import { WhError, type Diagnostic } from '../diagnostics/diagnostic.ts';

/** Far above what a real project needs. docs/templates.md states them. */
export const LIMITS = {
  characters: 50_000_000,
  items: 2_000_000,
  intBits: 100_000,
  callDepth: 200,
  steps: 50_000_000,
  seconds: 120,
  /** For one search by a regular expression. */
  searchSeconds: 5,
} as const;

export function pastLimit(what: string, limit: number, unit: string): WhError {
  return new WhError({
    code: 'template-limit',
    message: `${what} is past the limit of ${limit.toLocaleString('en-US')} ${unit}.`,
    hint: 'Look for a loop or a recursive macro that never ends, or a size that is larger than you meant.',
  });
}

/** A template that passed a limit took seconds to do so, and so may every other user of its macro. So work stops there. */
export function isRunaway({ code }: Diagnostic): boolean {
  return code === 'template-limit';
}

export function checkCharacters(count: number): void {
  if (count > LIMITS.characters) throw pastLimit('This text', LIMITS.characters, 'characters');
}

export function checkItems(count: number): void {
  if (count > LIMITS.items) throw pastLimit('This collection', LIMITS.items, 'items');
}

export function checkBits(count: number): void {
  if (count > LIMITS.intBits) throw pastLimit('This number', LIMITS.intBits, 'bits');
}

let walkDepth = 0;
let walked = 0;

/** Wraps the visit to a collection in a recursive walk. Lists that share their items can hold far more than their size. */
export function visiting<T>(visit: () => T): T {
  if (walkDepth === 0) walked = 0;
  checkItems(++walked);
  walkDepth++;
  try {
    return visit();
  } finally {
    walkDepth--;
  }
}

/** `map` and `join` in one, which stops as soon as the text is too long. */
export function joinWithinLimit<T>(items: Iterable<T>, separator: string, show: (item: T) => string): string {
  let text: string | undefined;
  visiting(() => {
    for (const item of items) {
      text = text === undefined ? show(item) : text + separator + show(item);
      checkCharacters(text.length);
    }
  });
  return text ?? '';
}

let watched: { readonly script: Script; readonly context: { work?: () => unknown } } | undefined;

/** For work that can't count its own steps, such as a regular expression that backtracks. Only `vm` can interrupt that. */
export function withinTimeLimit<T>(what: string, work: () => T): T {
  watched ??= { script: new Script('work()'), context: createContext() };
  const { script, context } = watched;
  context.work = work;
  try {
    return script.runInContext(context, { timeout: LIMITS.searchSeconds * 1000 }) as T;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw pastLimit(what, LIMITS.searchSeconds, 'seconds of computing');
  }
}
