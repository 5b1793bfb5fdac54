// What DuckDB's SQL can't do as Java does is done here, row by row, by a function that wh adds to its own sessions.
import { createCipheriv, createDecipheriv, createHash } from 'node:crypto';
import { refuse } from '../refusal.ts';
import { decimalFormat, javaFormat } from './number-format.ts';
import { parseRegex, type ParsedRegex } from './regex-parser.ts';
import { parseReplacement, toJavaScript } from './regex.ts';
import { evaluateXpath } from './xpath.ts';

/** Its first argument names one of `RUNTIME`. All its arguments and its result are text, and bytes go as hex. */
export const RUNTIME_FUNCTION = 'wh_hive';

const compiled = new Map<string, ParsedRegex & { readonly matcher: RegExp }>();

function regexOf(pattern: string): ParsedRegex & { readonly matcher: RegExp } {
  let regex = compiled.get(pattern);
  if (!regex) {
    if (compiled.size > 1000) compiled.clear();
    const parsed = parseRegex(pattern);
    compiled.set(pattern, (regex = { ...parsed, matcher: toJavaScript(parsed) }));
  }
  return regex;
}

function groupOf(match: RegExpExecArray, group: number): string | undefined {
  return group === 0 ? match[0] : match.groups?.[`g${group}`];
}

function aes(make: typeof createCipheriv | typeof createDecipheriv, data: string, key: string): string | null {
  if (![32, 48, 64].includes(key.length)) return null;
  const cipher = make(`aes-${key.length * 4}-ecb`, Buffer.from(key, 'hex'), null);
  return Buffer.concat([cipher.update(Buffer.from(data, 'hex')), cipher.final()]).toString('hex');
}

const randomStates = new Map<string, bigint>();

const SOUNDS = '01230120022455012623010202';

const RUNTIME = {
  rlike: (text, pattern) => String(pattern !== '' && text.search(regexOf(pattern).matcher) >= 0),

  regexp_extract(text, pattern, group) {
    const { matcher, groups } = regexOf(pattern);
    const [match] = text.matchAll(matcher);
    if (match && !(Number(group) >= 0 && Number(group) <= groups))
      refuse(`The pattern ${pattern} has no group ${group}.`);
    return match ? (groupOf(match, Number(group)) ?? null) : '';
  },

  regexp_replace(text, pattern, replacement) {
    const regex = regexOf(pattern);
    let [result, end] = ['', 0];
    for (const match of text.matchAll(regex.matcher)) {
      const pieces = parseReplacement(replacement, regex).map((piece) =>
        typeof piece === 'string' ? piece : groupOf(match, piece),
      );
      result += text.slice(end, match.index) + pieces.join('');
      end = match.index + match[0].length;
    }
    return result + text.slice(end);
  },

  split(text, pattern, limit) {
    const parts: string[] = [];
    let end = 0;
    for (const { 0: found, index } of text.matchAll(regexOf(pattern).matcher)) {
      if (parts.length === Number(limit) - 1) break;
      if (index === 0 && found === '') continue;
      parts.push(text.slice(end, index));
      end = index + found.length;
    }
    return JSON.stringify([...parts, text.slice(end)]);
  },

  /** Each value comes after the bits of its type, with a first character that tells NULL from any text. */
  printf: (format, ...values) =>
    javaFormat(
      format,
      values.map((value) => ({
        bits: parseInt(value),
        text: value.includes(':') ? value.slice(value.indexOf(':') + 1) : null,
      })),
    ),

  format_number: (digits, pattern, isDouble) =>
    // Java rounds a double by its exact binary value.
    decimalFormat(
      // oxlint-disable-next-line number-arg-out-of-range -- The limit has been 100 since ES2018.
      isDouble === 'true' && Math.abs(Number(digits)) < 1e15 ? Number(digits).toFixed(100) : digits,
      pattern,
    ),

  conv(text, from, to) {
    const [source, target] = [Number(from), Math.abs(Number(to))];
    if (source < 2 || source > 36 || target < 2 || target > 36) return null;
    const most = 2n ** 64n - 1n;
    let negative = text.startsWith('-');
    let value = 0n;
    for (const character of text.slice(Number(negative))) {
      const digit = parseInt(character, source);
      if (Number.isNaN(digit)) break;
      value = value * BigInt(source) + BigInt(digit);
    }
    if (value > most) value = most;
    const isLarge = value > most / 2n;
    if (negative && Number(to) > 0) value = isLarge ? most : BigInt.asUintN(64, -value);
    if (isLarge && Number(to) < 0) [value, negative] = [BigInt.asUintN(64, -value), true];
    return `${negative && Number(to) < 0 ? '-' : ''}${value.toString(target).toUpperCase()}`;
  },

  soundex(text) {
    const letters = text.replaceAll(/\P{L}/gu, '').toUpperCase();
    if (/[^A-Z]/.test(letters)) return null;
    const sounds = letters
      .replaceAll(/(?!^)[HW]/g, '')
      .replaceAll(/./g, (letter) => SOUNDS.charAt(letter.charCodeAt(0) - 65));
    const rest = sounds
      .replaceAll(/(.)\1+/g, '$1')
      .slice(1)
      .replaceAll('0', '');
    return letters && `${letters.charAt(0)}${rest}000`.slice(0, 4);
  },

  /** `java.util.Random.nextDouble`. */
  rand(seed, call) {
    let state = randomStates.get(call) ?? BigInt(seed) ^ 0x5deece66dn;
    const next = (bits: bigint): bigint => (state = BigInt.asUintN(48, state * 0x5deece66dn + 11n)) >> (48n - bits);
    const value = Number((next(26n) << 27n) + next(27n)) / 2 ** 53;
    randomStates.set(call, state);
    return String(value);
  },

  xpath: (xml, path, form) => evaluateXpath(xml, path, form),
  sha2: (bytes, bits) => createHash(`sha${bits}`).update(Buffer.from(bytes, 'hex')).digest('hex'),
  aes_encrypt: (data, key) => aes(createCipheriv, data, key),
  aes_decrypt: (data, key) => aes(createDecipheriv, data, key),

  encode(text, charset) {
    const name = charset.toUpperCase();
    if (name === 'US-ASCII') return Buffer.from(text.replaceAll(/[^\0-\x7f]/gu, '?')).toString('hex');
    if (name === 'ISO-8859-1') return Buffer.from(text.replaceAll(/[^\0-\xff]/gu, '?'), 'latin1').toString('hex');
    if (!/^UTF-16(?:[BL]E)?$/.test(name)) refuse(`wh can't encode text as ${charset}.`);
    const bytes = Buffer.from(name === 'UTF-16' && text !== '' ? `\ufeff${text}` : text, 'utf16le');
    return (name === 'UTF-16LE' ? bytes : bytes.swap16()).toString('hex');
  },

  decode(hex, charset) {
    const name = charset.toUpperCase();
    const bytes = Buffer.from(hex, 'hex');
    if (name === 'ISO-8859-1') return bytes.toString('latin1');
    return new TextDecoder(name === 'UTF-16' && !/^fffe/i.test(hex) ? 'utf-16be' : name).decode(bytes);
  },
} satisfies Record<string, (...args: string[]) => string | null>;

export type RuntimeName = keyof typeof RUNTIME;

/** No argument is NULL, since then the result is too. */
export function callRuntime(name: string, args: readonly string[]): string | null {
  const implementation: (...args: string[]) => string | null = RUNTIME[name as RuntimeName];
  return implementation(...args);
}
