// The shell's wildcards and POSIX's regular expressions, as JavaScript's.
import { DAY_DIGITS } from '../symbols.ts';

const CLASSES: Readonly<Record<string, string>> = {
  digit: '0-9',
  alpha: 'A-Za-z',
  alnum: 'A-Za-z0-9',
  upper: 'A-Z',
  lower: 'a-z',
  space: '\\s',
  blank: ' \\t',
  punct: '!-/:-@\\[-`{-~',
};

const BRACKETS = String.raw`\[[!^]?\]?(?:\[:\w+:\]|[^\]])*\]`;

export function escapeRegex(text: string): string {
  return text.replaceAll(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** A class that takes every digit takes those of the day too. */
function characterClass(written: string): string {
  const inside = written
    .slice(1, -1)
    .replaceAll(/\[:(\w+):\]|[\\\]]/g, (found, name?: string) => (name ? (CLASSES[name] ?? '') : `\\${found}`));
  return `[${inside.replace('0-9', `0-9${DAY_DIGITS}`)}]`;
}

function wildcardSource(pattern: string): string {
  return pattern.replaceAll(new RegExp(String.raw`\\[^]|${BRACKETS}|[^]`, 'g'), (token) => {
    if (token === '*' || token === '?') return token === '*' ? '[^]*' : '[^]';
    return token.length > 2 ? characterClass(token.replace(/^\[!/, '[^')) : escapeRegex(token.slice(-1));
  });
}

export function wildcardRegex(pattern: string): RegExp {
  return new RegExp(`^${wildcardSource(pattern)}$`);
}

/** In a basic expression, brackets and the like are special only after a backslash. Undefined if it is none. */
export function posixRegex(pattern: string, isExtended: boolean, flags = ''): RegExp | undefined {
  const source = pattern.replaceAll(new RegExp(String.raw`\\[^]|${BRACKETS}|[(){}|+?]`, 'g'), (token) => {
    if (token.startsWith('[')) return characterClass(token);
    if (isExtended || !/[(){}|+?]$/.test(token)) return token;
    return token.length === 2 ? token.slice(1) : `\\${token}`;
  });
  try {
    return new RegExp(source, flags);
  } catch {
    return undefined;
  }
}

/** Gives the template expression that tests the text of another expression. */
export function searchFor({ source }: RegExp): (text: string) => string {
  const pattern = source.replaceAll('[^]', '.').replaceAll(DAY_DIGITS, '');
  return (text) => `modules.re.search(${JSON.stringify(pattern)}, ${text}) is not none`;
}

/** `${text#pattern}` and its three kin. */
export function removeAffix(text: string, operator: string, pattern: string): string {
  const whole = wildcardRegex(pattern);
  const lengths = Array.from({ length: text.length + 1 }, (_, length) => length);
  const isPrefix = operator.startsWith('#');
  const affix = (length: number): string => (isPrefix ? text.slice(0, length) : text.slice(text.length - length));
  const length = (operator.length === 2 ? lengths.toReversed() : lengths).find((each) => whole.test(affix(each))) ?? 0;
  return isPrefix ? text.slice(length) : text.slice(0, text.length - length);
}

/** `${text/pattern/replacement}` and its three kin. */
export function replaceMatches(text: string, operator: string, pattern: string, replacement: string): string {
  if (pattern === '' && /^\/+$/.test(operator)) return text;
  const source = `${operator === '/#' ? '^' : ''}${wildcardSource(pattern)}${operator === '/%' ? '$' : ''}`;
  return text.replace(new RegExp(source, operator === '//' ? 'g' : ''), (found, at: number) =>
    operator === '//' && found === '' && at > 0 ? '' : replacement,
  );
}
