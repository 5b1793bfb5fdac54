import { refuse } from '../refusal.ts';
import {
  complement,
  EVERYTHING,
  inBothCases,
  intersection,
  LINE_ENDS,
  namedSet,
  rangeSet,
  spans,
  union,
  type CharacterSet,
} from './character-set.ts';

export type Anchor = 'start' | 'end' | 'last-line-end' | 'line-start' | 'line-end' | 'word-edge' | 'no-word-edge';

/** A Java regular expression with its flags worked in. */
export type Regex =
  | { readonly kind: 'set'; readonly set: CharacterSet }
  | { readonly kind: 'sequence' | 'choice'; readonly parts: readonly Regex[] }
  | { readonly kind: 'capture'; readonly group: number; readonly inner: Regex }
  /** `opening` is `?=`, `?!`, `?<=` or `?<!`. */
  | { readonly kind: 'look'; readonly opening: string; readonly inner: Regex }
  | { readonly kind: 'atomic'; readonly inner: Regex }
  | {
      readonly kind: 'repeat';
      readonly inner: Regex;
      readonly min: number;
      readonly max: number;
      readonly lazy: boolean;
    }
  | { readonly kind: 'anchor'; readonly anchor: Anchor }
  | { readonly kind: 'reference'; readonly group: number };

export interface ParsedRegex {
  readonly root: Regex;
  readonly groups: number;
  readonly groupNames: ReadonlyMap<string, number>;
}

export function parseRegex(pattern: string): ParsedRegex {
  const parser = new RegexParser(pattern);
  const root = parser.choice();
  if (parser.rest !== '') parser.fail('it has a ) too many');
  return { root, groups: parser.groups, groupNames: parser.groupNames };
}

const SHORTHANDS: Readonly<Record<string, CharacterSet>> = {
  d: spans('09'),
  w: spans('azAZ09__'),
  s: spans('  \t\r'),
  h: spans('  \t\t\xa0\xa0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000'),
  v: spans('\n\r\x85\x85\u2028\u2029'),
};
const CONTROLS: Readonly<Record<string, number>> = { t: 9, n: 10, f: 12, r: 13, a: 7, e: 27 };
const ANCHORS: Readonly<Record<string, Anchor>> = {
  A: 'start',
  z: 'end',
  Z: 'last-line-end',
  b: 'word-edge',
  B: 'no-word-edge',
};

class RegexParser {
  rest: string;
  groups = 0;
  readonly groupNames = new Map<string, number>();
  private flags = '';

  constructor(private readonly pattern: string) {
    const quoted = (text: string): string => text.replaceAll(/[^\w\u0080-\uffff]/g, '\\$&');
    this.rest = pattern.replaceAll(/\\Q([^]*?)(?:\\E|$)|\\[^]/g, (all, text?: string) =>
      text === undefined ? all : quoted(text),
    );
  }

  fail(why: string): never {
    return refuse(`The regular expression ${this.pattern} can't be used: ${why}.`);
  }

  private take(pattern: RegExp): RegExpExecArray | undefined {
    const found = pattern.exec(this.rest) ?? undefined;
    if (found) this.rest = this.rest.slice(found[0].length);
    return found;
  }

  private skipLayout(): void {
    if (this.flags.includes('x')) this.take(/^(?:\s|#.*)+/);
  }

  choice(): Regex {
    const parts = [this.sequence()];
    while (this.take(/^\|/)) parts.push(this.sequence());
    return parts.length === 1 && parts[0] ? parts[0] : { kind: 'choice', parts };
  }

  private sequence(): Regex {
    const parts: Regex[] = [];
    for (this.skipLayout(); !/^(?:$|[|)])/.test(this.rest); this.skipLayout()) parts.push(this.repeated(this.atom()));
    return { kind: 'sequence', parts };
  }

  private repeated(inner: Regex): Regex {
    this.skipLayout();
    const found = this.take(/^(?:([?*+])|\{(\d+)(,(\d*))?\})([?+]?)/);
    if (!found) return inner;
    const [, sign, least, comma, most, mode] = found;
    const min = sign ? Number(sign === '+') : Number(least);
    const max = sign === '?' ? 1 : sign || most === '' ? Infinity : comma ? Number(most) : min;
    if (max < min) this.fail('a count runs backwards');
    const repeat: Regex = { kind: 'repeat', inner, min, max, lazy: mode === '?' };
    return mode === '+' ? { kind: 'atomic', inner: repeat } : repeat;
  }

  private atom(): Regex {
    if (/^[?*+{]/.test(this.rest))
      this.fail(`${this.rest.charAt(0)} has nothing to repeat, and needs \\\\ before it to stand for itself`);
    if (this.take(/^\(/)) return this.group();
    if (this.take(/^\[/)) return { kind: 'set', set: this.characterClass() };
    if (this.take(/^\./)) return { kind: 'set', set: this.flags.includes('s') ? EVERYTHING : complement(LINE_ENDS) };
    const byLine = this.flags.includes('m');
    if (this.take(/^\^/)) return { kind: 'anchor', anchor: byLine ? 'line-start' : 'start' };
    if (this.take(/^\$/)) return { kind: 'anchor', anchor: byLine ? 'line-end' : 'last-line-end' };
    const anchor = ANCHORS[this.take(/^\\([AzZbB])/)?.[1] ?? ''];
    if (anchor) return { kind: 'anchor', anchor };
    if (this.take(/^\\R/)) return parseRegex(String.raw`\r\n|\v`).root;
    const [, name, digit] = this.take(/^\\(?:k<(\w+)>|([1-9]))/) ?? [];
    if (name) return { kind: 'reference', group: this.groupNames.get(name) ?? this.fail(`it has no group ${name}`) };
    if (!digit) return { kind: 'set', set: this.shorthand() ?? this.folded(single(this.character())) };
    if (this.flags.includes('i')) this.fail("wh can't ignore case in a back-reference");
    let group = Number(digit);
    while (/^\d/.test(this.rest) && group * 10 + Number(this.rest[0]) <= this.groups)
      group = group * 10 + Number(this.take(/^\d/)?.[0]);
    return { kind: 'reference', group };
  }

  private group(): Regex {
    const outerFlags = this.flags;
    const [, on = '', off = '', end] = this.take(/^\?([a-zA-Z]*)(?:-([a-zA-Z]*))?([:)])/) ?? [];
    if (/[^imsx]/.test(on)) this.fail(`wh has only the flags i, m, s and x`);
    this.flags = (this.flags + on).replaceAll(new RegExp(`[${off}]`, 'g'), '');
    if (end === ')') return { kind: 'sequence', parts: [] };
    const [, opening, name] = (end ? undefined : this.take(/^(\?(?:<?[=!]|>))|^\?<([a-zA-Z][a-zA-Z\d]*)>/)) ?? [];
    const group = end || opening ? 0 : ++this.groups;
    if (name) this.groupNames.set(name, group);
    const inner = this.choice();
    if (!this.take(/^\)/)) this.fail('a ( is never closed');
    this.flags = outerFlags;
    if (opening) return opening === '?>' ? { kind: 'atomic', inner } : { kind: 'look', opening, inner };
    return group ? { kind: 'capture', group, inner } : inner;
  }

  private characterClass(): CharacterSet {
    const negated = this.take(/^\^/) !== undefined;
    const operands = [rangeSet()];
    for (let isFirst = true; isFirst || !this.take(/^\]/); isFirst = false) {
      if (this.rest === '') this.fail('a [ is never closed');
      if (this.take(/^&&/)) operands.push(rangeSet());
      else if (negated && this.rest.startsWith('['))
        this.fail('Java versions disagree on a class inside a negated class');
      else operands.push(union(operands.pop() ?? rangeSet(), this.classMember()));
      this.skipLayout();
    }
    const set = operands.reduce(intersection);
    return negated ? complement(set) : set;
  }

  private classMember(): CharacterSet {
    const whole = this.take(/^\[/) ? this.characterClass() : this.shorthand();
    if (whole) return whole;
    const first = this.character();
    const last = this.take(/^-(?![[\]])/) ? this.character() : first;
    if (last < first) this.fail('a range runs backwards');
    return this.folded(rangeSet([first, last]));
  }

  private shorthand(): CharacterSet | undefined {
    const [, letter, property, long, short] = this.take(/^\\(?:([dwshv])|(p)(?:\{([^}]*)\}|(\w)))/i) ?? [];
    const key = letter ?? property;
    if (!key) return undefined;
    const name = long ?? short ?? '';
    const set = SHORTHANDS[key.toLowerCase()] ?? namedSet(name) ?? this.fail(`wh doesn't know the class \\p{${name}}`);
    return key === key.toLowerCase() ? set : complement(set);
  }

  private character(): number {
    const pair = this.take(/^\\u(d[89ab][\da-f]{2})\\u(d[c-f][\da-f]{2})/i);
    if (pair) return String.fromCharCode(...pair.slice(1).map((unit) => parseInt(unit, 16))).codePointAt(0) ?? 0;
    const [, hex, octal, control] =
      this.take(/^\\(?:(x[\da-fA-F]{2}|x\{[\da-fA-F]{1,6}\}|u[\da-fA-F]{4})|0([0-3]?[0-7]{1,2})|c([^]))/) ?? [];
    if (hex) return parseInt(hex.replace(/^.\{?/, ''), 16);
    if (octal) return parseInt(octal, 8);
    if (control) return control.charCodeAt(0) ^ 64;
    const [, backslash, character = ''] = this.take(/^(\\?)([^])/u) ?? this.fail('it ends too soon');
    if (backslash && /[a-zA-Z\d]/.test(character))
      return CONTROLS[character] ?? this.fail(`wh doesn't know \\${character}`);
    if (!backslash && character === '\\') this.fail('it ends with a backslash');
    return character.codePointAt(0) ?? 0;
  }

  private folded(set: CharacterSet): CharacterSet {
    return this.flags.includes('i') ? inBothCases(set) : set;
  }
}

function single(code: number): CharacterSet {
  return rangeSet([code, code]);
}
