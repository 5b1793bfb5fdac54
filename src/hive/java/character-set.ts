/** Code points, as sorted ranges that don't touch, and Unicode properties such as `\p{Lu}`, which both engines know. */
export interface CharacterSet {
  readonly ranges: readonly CodeRange[];
  readonly properties: readonly string[];
  /** Only a set with properties stays negated. Others are worked out. */
  readonly negated: boolean;
}

type CodeRange = readonly [first: number, last: number];

const LAST = 0x10ffff;

export function rangeSet(...ranges: readonly CodeRange[]): CharacterSet {
  const merged: [number, number][] = [];
  for (const [first, last] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const previous = merged.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else merged.push([first, last]);
  }
  return { ranges: merged, properties: [], negated: false };
}

/** `spans('az__')` is the letters from a to z, and the underscore. */
export function spans(ends: string): CharacterSet {
  return rangeSet(
    ...Array.from(
      { length: ends.length / 2 },
      (_, at) => [ends.charCodeAt(2 * at), ends.charCodeAt(2 * at + 1)] as const,
    ),
  );
}

export const EVERYTHING = rangeSet([0, LAST]);
export const LINE_ENDS = spans('\n\n\r\r\x85\x85\u2028\u2029');

export function complement(set: CharacterSet): CharacterSet {
  if (set.properties.length > 0) return { ...set, negated: !set.negated };
  const edges = [-1, ...set.ranges.flat(), LAST + 1];
  const gaps = Array.from(
    { length: edges.length / 2 },
    (_, at) => [(edges[2 * at] ?? 0) + 1, (edges[2 * at + 1] ?? 0) - 1] as const,
  );
  return rangeSet(...gaps.filter(([first, last]) => first <= last));
}

export function union(a: CharacterSet, b: CharacterSet): CharacterSet {
  const [left, right] = [a.negated ? spelledOut(a) : a, b.negated ? spelledOut(b) : b];
  return { ...rangeSet(...left.ranges, ...right.ranges), properties: [...left.properties, ...right.properties] };
}

export function intersection(a: CharacterSet, b: CharacterSet): CharacterSet {
  return complement(union(complement(spelledOut(a)), complement(spelledOut(b))));
}

/** Tries every code point, which is slow, and so is kept for the rare class that combines properties. */
function spelledOut(set: CharacterSet): CharacterSet {
  if (set.properties.length === 0) return set;
  const test = new RegExp(written(set, 'javascript'), 'u');
  const ranges: [number, number][] = [];
  for (let code = 0; code <= LAST; code++) {
    if (!test.test(String.fromCodePoint(code))) continue;
    const previous = ranges.at(-1);
    if (previous?.[1] === code - 1) previous[1] = code;
    else ranges.push([code, code]);
  }
  return rangeSet(...ranges);
}

/** Java ignores the case of ASCII letters only. */
export function inBothCases(set: CharacterSet): CharacterSet {
  const shifted = (from: number, by: number): CodeRange[] =>
    set.ranges
      .map(([first, last]) => [Math.max(first, from) + by, Math.min(last, from + 25) + by] as const)
      .filter(([first, last]) => first <= last);
  return { ...set, ranges: rangeSet(...set.ranges, ...shifted(65, 32), ...shifted(97, -32)).ranges };
}

export type Flavor = 're2' | 'javascript';

export function written({ ranges, properties, negated }: CharacterSet, flavor: Flavor): string {
  const character = (code: number): string =>
    /\w/.test(String.fromCodePoint(code))
      ? String.fromCodePoint(code)
      : `\\${flavor === 're2' ? 'x' : 'u'}{${code.toString(16)}}`;
  const [only] = ranges;
  if (properties.length === 0 && ranges.length === 1 && only && only[0] === only[1]) return character(only[0]);
  if (properties.length === 0 && !only) return `[^${character(0)}-${character(LAST)}]`;
  const parts = ranges.map(([first, last]) =>
    first === last ? character(first) : `${character(first)}-${character(last)}`,
  );
  // A category has one or two letters. Anything longer is a script.
  const named = properties.map((name) => `\\p{${flavor === 'javascript' && name.length > 2 ? 'Script=' : ''}${name}}`);
  return `[${negated ? '^' : ''}${parts.join('')}${named.join('')}]`;
}

const NAMED: Readonly<Record<string, string>> = {
  Lower: 'az',
  Upper: 'AZ',
  ASCII: '\0\x7f',
  Alpha: 'azAZ',
  Digit: '09',
  Alnum: 'azAZ09',
  Punct: '!/:@[`{~',
  Graph: '!~',
  Print: ' ~',
  Blank: '  \t\t',
  Cntrl: '\0\x1f\x7f\x7f',
  XDigit: '09afAF',
  Space: '  \t\r',
  InBasicLatin: '\0\x7f',
  InCJKUnifiedIdeographs: '\u4e00\u9fff',
  InCJK_Unified_Ideographs: '\u4e00\u9fff',
};

/** What `\p{name}` stands for in Java, if wh knows it. */
export function namedSet(name: string): CharacterSet | undefined {
  if (Object.hasOwn(NAMED, name)) return spans(NAMED[name] ?? '');
  const [, given = ''] = /^(?:Is|gc=|sc=|script=)?(\w+)$/.exec(name) ?? [];
  const isCategory = /^(?:L[ultmo]?|M[nce]?|N[dlo]?|P[cdseifo]?|S[mcko]?|Z[slp]?|C[cfo])$/.test(given);
  const isScript =
    given !== name && /^(?:Han|Latin|Greek|Cyrillic|Arabic|Hebrew|Hiragana|Katakana|Hangul|Thai)$/.test(given);
  return isCategory || isScript ? { ranges: [], properties: [given], negated: false } : undefined;
}
