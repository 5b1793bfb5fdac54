import { checkItems, joinWithinLimit, withinTimeLimit } from '../limits.ts';
import { after, mapInTurn, type MaybeAsync } from '../maybe-async.ts';
import { Stream, Tuple } from '../values/collections.ts';
import { hostFunction, HostObject, Methods } from '../values/functions.ts';
import { repr, str } from '../values/repr.ts';
import { refuseUndefined } from '../values/undefined.ts';
import { TemplateObject, type Call, type Value } from '../values/value.ts';
import { Match } from './re-match.ts';
import { FLAGS, translate, type Translated } from './re-syntax.ts';

const MOST_REMEMBERED = 500;

class Pattern extends TemplateObject {
  readonly typeName = 'Pattern';
  private readonly code: Translated;
  /** Short texts on which it has ended in time, each after the way in which it was applied. */
  private readonly ended = new Set<string>();

  constructor(
    private readonly text: string,
    flags: number,
  ) {
    super();
    this.code = translate(text, flags);
  }

  first(text: string, where: 'anywhere' | 'start' | 'whole'): Match | null {
    const { source, flags } = this.code.regex;
    const regex = new RegExp(where === 'whole' ? `(?:${source})$` : source, where === 'anywhere' ? flags : `${flags}y`);
    const found = this.watched(where, text, () => regex.exec(text));
    return found && new Match(found, this.code.groupNumbers);
  }

  /** A `most` of 0 is no limit. */
  all(text: string, most = 0): Match[] {
    const { regex, groupNumbers } = this.code;
    const matches: Match[] = [];
    this.watched(`all ${most}`, text, () => {
      for (const found of text.matchAll(new RegExp(regex, `${regex.flags}g`))) {
        if (most !== 0 && matches.length >= most) break;
        checkItems(matches.push(new Match(found, groupNumbers)));
      }
    });
    return matches;
  }

  override attribute(name: string): Value | undefined {
    if (name === 'pattern') return this.text;
    return name === 'groups' ? BigInt(this.code.groupCount) : patternMethods.bind(this, name);
  }

  override repr(): string {
    return `re.compile(${repr(this.text)})`;
  }

  /** Watching costs more than most matches do, so it is left out where backtracking can't take long. */
  private watched<T>(way: string, text: string, match: () => T): T {
    const repeats = this.text.match(/[*+?{|]/g)?.length ?? 0;
    const isQuick = !/\)\s*[*+{]/.test(this.text) && text.length ** (repeats + 1) < 1e8;
    const key = `${way} ${text}`;
    if (isQuick || this.ended.has(key)) return match();
    const result = withinTimeLimit('This regular expression', match);
    if (key.length < MOST_REMEMBERED && this.ended.size < MOST_REMEMBERED) this.ended.add(key);
    return result;
  }
}

/** The text before each match, and after the last. */
function gaps(text: string, matches: readonly Match[]): string[] {
  const starts = [0, ...matches.map(({ found }) => found.index + found[0].length)];
  return starts.map((start, index) => text.slice(start, matches[index]?.found.index));
}

function findAll(pattern: Pattern, text: string): Value {
  return pattern.all(text).map((match) => {
    const groups = match.groups('');
    return groups.length > 1 ? new Tuple(groups) : (groups[0] ?? match.found[0]);
  });
}

function split(pattern: Pattern, text: string, most: number | undefined): Value {
  const matches = pattern.all(text, most);
  return gaps(text, matches).flatMap((gap, index) => [gap, ...(matches[index]?.groups() ?? [])]);
}

function substitute(
  pattern: Pattern,
  replacement: Value,
  text: string,
  most: number | undefined,
  call: Call,
): MaybeAsync<[string, bigint]> {
  const matches = pattern.all(text, most);
  const replace = (match: Match): MaybeAsync<Value> =>
    typeof replacement === 'string' ? match.expand(replacement) : call.invoke(replacement, [match]);
  return after(mapInTurn(matches, replace), (parts) => [
    joinWithinLimit(gaps(text, matches).entries(), '', ([index, gap]) => gap + str(parts[index] ?? '')),
    BigInt(matches.length),
  ]);
}

const SEARCHES: Readonly<Record<string, (pattern: Pattern, text: string) => Value>> = {
  search: (pattern, text) => pattern.first(text, 'anywhere'),
  match: (pattern, text) => pattern.first(text, 'start'),
  fullmatch: (pattern, text) => pattern.first(text, 'whole'),
  findall: findAll,
  finditer: (pattern, text) => new Stream(pattern.all(text)),
};

const SUBSTITUTIONS: Readonly<Record<string, (result: [string, bigint]) => Value>> = {
  sub: ([text]) => text,
  subn: (result) => new Tuple(result),
};

/** A macro applies the same few patterns for every model and day. */
const compiled = new Map<string, Pattern>();

function compile(pattern: Value, flags = 0): Pattern {
  refuseUndefined(pattern);
  if (pattern instanceof Pattern) return pattern;
  const key = `${flags} ${str(pattern)}`;
  const found = compiled.get(key) ?? new Pattern(str(pattern), flags);
  if (compiled.size < MOST_REMEMBERED) compiled.set(key, found);
  return found;
}

const patternMethods: Methods<Pattern> = new Methods<Pattern>().add('split', ['string: str', 'maxsplit?: int'], split);

const members: Record<string, Value> = {
  compile: hostFunction('compile', ['pattern', 'flags?: int'], compile),
  escape: hostFunction('escape', ['pattern: str'], (text) =>
    text.replace(/[()[\]{}?*+\-|^$\\.&~# \t\n\r\v\f]/g, '\\$&'),
  ),
  split: hostFunction(
    'split',
    ['pattern', 'string: str', 'maxsplit?: int', 'flags?: int'],
    (pattern, text, most, flags) => split(compile(pattern, flags), text, most),
  ),
};

// Each is both a method of a compiled pattern and a function that takes the pattern first.
for (const [name, search] of Object.entries(SEARCHES)) {
  patternMethods.add(name, ['string: str'], search);
  members[name] = hostFunction(name, ['pattern', 'string: str', 'flags?: int'], (pattern, text, flags) =>
    search(compile(pattern, flags), text),
  );
}
for (const [name, finish] of Object.entries(SUBSTITUTIONS)) {
  patternMethods.add(name, ['repl', 'string: str', 'count?: int'], (...args) => after(substitute(...args), finish));
  members[name] = hostFunction(
    name,
    ['pattern', 'repl', 'string: str', 'count?: int', 'flags?: int'],
    (pattern, replacement, text, most, flags, call) =>
      after(substitute(compile(pattern, flags), replacement, text, most, call), finish),
  );
}
const FLAG_NAMES = { IGNORECASE: 'i', MULTILINE: 'm', DOTALL: 's', UNICODE: 'u', VERBOSE: 'x', ASCII: 'a' } as const;
for (const [name, letter] of Object.entries(FLAG_NAMES))
  members[name] = members[letter.toUpperCase()] = BigInt(FLAGS[letter]);

export const reModule = new HostObject('module', members);
