// Most lines of a log have one of a few sequences of keys. One pattern shows that such a line is an object by the
// standard, that it repeats no key, and which kinds of value it has, several times sooner than parsing it would.
import escapeRegExp from 'escape-string-regexp';

/** The keys of an object in their order, and the `json_type` of each value. */
export interface Sampled {
  readonly names: readonly string[];
  readonly types: readonly string[];
}

export interface Member {
  readonly name: string;
  readonly type: string;
  /** The key's position in its object, counted from 1. */
  readonly place: number;
}

export interface UsualLines {
  readonly pattern: string;
  /** All that a line which matches could tell of its keys. Each was seen in the sample. */
  readonly members: readonly Member[];
}

const HEX = '[0-9a-fA-F]';
/** Half of a surrogate pair is no character, and the parser refuses it. */
const CODE_POINT = String.raw`[0-9a-cA-CefEF]${HEX}{3}|[dD][0-7]${HEX}{2}|[dD][89abAB]${HEX}{2}\\u[dD][c-fC-F]${HEX}{2}`;
const STRING = String.raw`"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u(?:${CODE_POINT}))*"`;
const WHOLE = String.raw`-?(?:0|[1-9]\d{0,17})`;
const NUMBER = String.raw`${WHOLE}(?:\.\d+)?(?:[eE][+-]?\d\d?)?`;
const SCALAR = `${STRING}|${NUMBER}|true|false|null`;

const arrayOf = (value: string): string => String.raw`\[(?:(?:${value})(?:, ?(?:${value}))*)?\]`;
const objectOf = (value: string): string =>
  String.raw`\{(?:${STRING}: ?(?:${value})(?:, ?${STRING}: ?(?:${value}))*)?\}`;
const SHALLOW = `${SCALAR}|${arrayOf(SCALAR)}|${objectOf(SCALAR)}`;

/** For each `json_type`, values that surely have it, and roughly how many states of the matcher they take. */
const VALUES: Readonly<Record<string, { readonly pattern: string; readonly states: number }>> = {
  VARCHAR: { pattern: STRING, states: 8 },
  BIGINT: { pattern: WHOLE, states: 12 },
  UBIGINT: { pattern: WHOLE, states: 12 },
  DOUBLE: { pattern: NUMBER, states: 16 },
  BOOLEAN: { pattern: 'true|false', states: 8 },
  ARRAY: { pattern: arrayOf(SHALLOW), states: 200 },
  OBJECT: { pattern: objectOf(SHALLOW), states: 200 },
};

/** With many more, RE2 runs out of its cache and is slower than the parser. */
const MAX_STATES = 2000;

/** `sample` has the commonest objects first. Undefined if none of them suits a pattern. */
export function usualLines(sample: readonly Sampled[]): UsualLines | undefined {
  const patterns: string[] = [];
  const members: Member[] = [];
  let states = 0;
  for (const sequence of sequencesOf(sample)) {
    const own = sequence.flatMap(({ name, types }, index) =>
      [...types].map((type) => ({ name, type, place: index + 1 })),
    );
    const cost = own.reduce((sum, { name, type }) => sum + name.length + (VALUES[type]?.states ?? 0), 0);
    if (states + cost > MAX_STATES) continue;
    states += cost;
    members.push(...own);
    patterns.push(sequence.map(memberPattern).join(', ?'));
  }
  return members.length === 0 ? undefined : { pattern: String.raw`\{(?:${patterns.join('|')})\}`, members };
}

interface Key {
  readonly name: string;
  readonly types: Set<string>;
}

/** Each sequence of keys that has no repeat and needs no escape, with the types that were seen in it. */
function sequencesOf(sample: readonly Sampled[]): Key[][] {
  const sequences = new Map<string, Key[]>();
  for (const { names, types } of sample) {
    const written = JSON.stringify(names);
    if (written.includes('\\') || new Set(names).size < names.length) continue;
    const keys = sequences.get(written) ?? names.map((name) => ({ name, types: new Set<string>() }));
    keys.forEach((key, index) => key.types.add(types[index] ?? 'NULL'));
    sequences.set(written, keys);
  }
  return [...sequences.values()];
}

function memberPattern({ name, types }: Key): string {
  const values = new Set([...types].flatMap((type) => VALUES[type]?.pattern ?? []));
  return `"${escapeRegExp(name)}": ?(?:${[...values, 'null'].join('|')})`;
}
