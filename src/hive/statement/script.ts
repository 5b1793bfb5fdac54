// A script as Hive's command line reads it: commands between semicolons, each with its variables substituted.
import { isTrivia, scanToken, type Range } from '../../sql/index.ts';
import { refuse } from '../refusal.ts';

/** The commands of the command line itself. Their arguments are no SQL, so a path such as `/a/*` opens no comment. */
const OWN_COMMAND =
  /(?:!|(?:set|reset|source|dfs|add|list|quit|exit|delete\s+(?:jar|file|archive)s?)\b)(?:'[^'\n]*'|"[^"\n]*"|\\;|[^;])*/iy;

export interface Command extends Range {
  /** Whether it is one of the command line's own, such as `set`, rather than a statement. */
  readonly isOwn: boolean;
}

export function splitScript(script: string): Command[] {
  const commands: Command[] = [];
  let current: Command | undefined;
  for (let at = 0; at < script.length;) {
    const token = scanToken(script, at, 'hive');
    at = token.end;
    if (token.key === ';') {
      if (current) commands.push(current);
      current = undefined;
    } else if (!isTrivia(token) || token.unterminated) {
      OWN_COMMAND.lastIndex = token.start;
      const isOwn = current?.isOwn ?? OWN_COMMAND.test(script);
      if (isOwn && !current) at = OWN_COMMAND.lastIndex;
      current = { start: current?.start ?? token.start, end: at, isOwn };
    }
  }
  return current ? [...commands, current] : commands;
}

export interface Substituted {
  readonly text: string;
  /** The offset in the text as written. Anything in a variable's value is at that variable. */
  offsetOf(offset: number): number;
}

const VARIABLE = /\$\{([^}$ ]+)\}/g;
const MAX_DEPTH = 40;

/** As in Hive, a value may name other variables, and a variable that isn't set stays as it is written. */
export function substitute(written: string, valueOf: (name: string) => string | undefined, depth = 0): Substituted {
  const changes: { readonly at: number; readonly from: number; readonly to: number }[] = [];
  const text = written.replaceAll(VARIABLE, (variable, name: string, at: number) => {
    const value = valueOf(name);
    if (value !== undefined) changes.push({ at, from: variable.length, to: value.length });
    return value ?? variable;
  });
  if (changes.length === 0) return { text, offsetOf: (offset) => offset };
  if (depth === MAX_DEPTH || text.length > 1e8) refuse('A variable is defined in terms of itself.');
  const further = substitute(text, valueOf, depth + 1);
  return {
    text: further.text,
    offsetOf(final) {
      let offset = further.offsetOf(final);
      for (const { at, from, to } of changes) {
        if (offset < at + to) return Math.min(offset, at);
        offset += from - to;
      }
      return offset;
    },
  };
}
