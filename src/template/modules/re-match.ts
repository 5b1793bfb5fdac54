import { fault } from '../fault.ts';
import { Tuple } from '../values/collections.ts';
import { Methods } from '../values/functions.ts';
import { codePoints } from '../values/iterate.ts';
import { repr } from '../values/repr.ts';
import { TemplateObject, type Value } from '../values/value.ts';

const ESCAPES: Readonly<Record<string, string>> = {
  n: '\n',
  r: '\r',
  t: '\t',
  f: '\f',
  v: '\v',
  a: '\x07',
  b: '\b',
  '0': '\0',
  '\\': '\\',
};

export class Match extends TemplateObject {
  readonly typeName = 'Match';

  constructor(
    readonly found: RegExpExecArray,
    readonly groupNumbers: ReadonlyMap<string, number>,
  ) {
    super();
  }

  groups(fallback: Value = null): Value[] {
    return this.found.slice(1).map((text: string | undefined) => text ?? fallback);
  }

  /** In code points, as Python counts. */
  span(group: Value = 0n): bigint[] {
    const units = this.found.indices?.[this.numberOf(group)];
    return units?.map((end) => BigInt(codePoints(this.found.input.slice(0, end)).length)) ?? [-1n, -1n];
  }

  /** Fills in the `\1` and `\g<name>` of a replacement. */
  expand(template: string): string {
    return template.replace(/\\(?:g<(\w+)>|([1-9]\d?)|([^]))/g, (all, name?: string, number?: string, char = '') => {
      const group = name ?? number;
      if (group !== undefined) return this.item(/^\d+$/.test(group) ? BigInt(group) : group) ?? '';
      if (ESCAPES[char] === undefined && /[a-z]/i.test(char))
        throw fault(`${all} isn't a valid escape in a replacement.`);
      return ESCAPES[char] ?? all;
    });
  }

  override item(group: Value): string | null {
    return this.found[this.numberOf(group)] ?? null;
  }

  override attribute(name: string): Value | undefined {
    return name === 'string' ? this.found.input : matchMethods.bind(this, name);
  }

  override repr(): string {
    return `<re.Match object; span=(${this.span().join(', ')}), match=${repr(this.found[0])}>`;
  }

  private numberOf(group: Value): number {
    const number = typeof group === 'string' ? this.groupNumbers.get(group) : Number(group);
    if (number !== undefined && number >= 0 && number < this.found.length) return number;
    throw fault(`The pattern has no group ${repr(group)}.`);
  }
}

const matchMethods: Methods<Match> = new Methods<Match>()
  .add('group', ['*groups'], (match, groups) =>
    groups.length > 1 ? new Tuple(groups.map((group) => match.item(group))) : match.item(groups[0] ?? 0n),
  )
  .add('groups', ['default?'], (match, fallback) => new Tuple(match.groups(fallback)))
  .add(
    'groupdict',
    ['default?'],
    (match, fallback = null) =>
      new Map(Array.from(match.groupNumbers.keys(), (name) => [name, match.item(name) ?? fallback])),
  )
  .add('span', ['group?'], (match, group) => new Tuple(match.span(group)))
  .add('start', ['group?'], (match, group) => match.span(group)[0] ?? null)
  .add('end', ['group?'], (match, group) => match.span(group)[1] ?? null)
  .add('expand', ['template: str'], (match, template) => match.expand(template));
