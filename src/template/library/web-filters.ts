import { fault } from '../fault.ts';
import { pairsOf } from '../values/collections.ts';
import { asDict } from '../values/dict.ts';
import { Methods } from '../values/functions.ts';
import { isIterable, toList } from '../values/iterate.ts';
import { escape, Markup } from '../values/markup.ts';
import { repr, str } from '../values/repr.ts';
import { Undefined } from '../values/undefined.ts';
import { isDict, type Arguments, type Value } from '../values/value.ts';

const NAMED_ENTITIES: Readonly<Record<string, string>> = {
  amp: '&',
  lt: '<',
  gt: '>',
  quot: '"',
  apos: "'",
  nbsp: '\u00a0',
};

function stripTags(value: Value): string {
  const text = str(value)
    .replace(/<!--.*?-->|<[^>]*>/gs, '')
    .trim()
    .replace(/\s+/g, ' ');
  return text.replace(
    /&(?:#(\d+|x[\da-f]+)|(amp|lt|gt|quot|apos|nbsp));/g,
    (all, code: string | undefined, name: string) =>
      code === undefined ? (NAMED_ENTITIES[name] ?? all) : String.fromCodePoint(Number(`0${code}`)),
  );
}

function xmlAttributes(value: Value, autospace = true): string {
  const given = [...(asDict(value) ?? [])].filter(([, item]) => item !== null && !(item instanceof Undefined));
  const badName = given.map(([name]) => str(name)).find((name) => /[\s/>=]/.test(name));
  if (badName !== undefined) throw fault(`${repr(badName)} can't be the name of an attribute.`);
  const text = given.map(([name, item]) => `${escape(name).text}="${escape(item).text}"`).join(' ');
  return autospace && text !== '' ? ` ${text}` : text;
}

function urlEncode(value: Value): string {
  const quote = (part: Value): string =>
    Array.from(Buffer.from(str(part)), (byte) => {
      const char = String.fromCharCode(byte);
      return /[\w.~-]/.test(char) ? char : `%${byte.toString(16).toUpperCase().padStart(2, '0')}`;
    }).join('');
  if (typeof value === 'string' || !isIterable(value)) return quote(value).replaceAll('%2F', '/');
  const pairs = isDict(value) ? pairsOf(value) : toList(value);
  return pairs.map((pair) => toList(pair).map(quote).join('=').replaceAll('%20', '+')).join('&');
}

const WEB_ADDRESS =
  /^(?:(?:https?:\/\/|www\.)(?:[\w%-]+\.)*[a-z]{2,63}|(?:[\w%-]{2,63}\.)+(?:com|net|int|edu|gov|org|info|mil)|https?:\/\/\d+(?:\.\d+){3})(?::\d+)?(?:[/?#]\S*)?$/i;
const MAIL_ADDRESS = /^(?:mailto:)?([^:@]+@\w[\w.-]*\.\w+)$/;
/** A word, without the brackets and punctuation around it. */
const WORD = /(?<!\S)((?:\(|&lt;)*)(\S+?)((?:[).,]|&gt;)*)(?!\S)/g;

function urlize(
  value: Value,
  longest = Infinity,
  nofollow = false,
  target?: string,
  rel = '',
  schemes: readonly Value[] = [],
): string {
  const relations = new Set([...rel.split(/\s+/), nofollow ? 'nofollow' : '', 'noopener'].filter(Boolean).sort());
  const attributes = xmlAttributes(new Map(Object.entries({ rel: [...relations].join(' '), target: target ?? null })));

  function link(word: string): string {
    if (WEB_ADDRESS.test(word)) {
      const label = word.length > longest ? `${word.slice(0, longest)}...` : word;
      return `<a href="${/^https?:/.test(word) ? '' : 'https://'}${word}"${attributes}>${label}</a>`;
    }
    if (MAIL_ADDRESS.test(word)) return word.replace(MAIL_ADDRESS, '<a href="mailto:$1">$1</a>');
    return schemes.some((scheme) => word.startsWith(str(scheme))) ? `<a href="${word}"${attributes}>${word}</a>` : word;
  }

  return escape(value).text.replace(
    WORD,
    (_, before: string, word: string, after: string) => before + link(word) + after,
  );
}

/** The filters for HTML and URLs. */
export const webFilters = new Methods<Value, Arguments, Value>()
  .add('safe', [], (value) => new Markup(str(value)))
  .add(['escape', 'e'], [], escape)
  .add('forceescape', [], (value) => escape(str(value)))
  .add('striptags', [], stripTags)
  .add('xmlattr', ['autospace?: bool'], xmlAttributes)
  .add('urlencode', [], urlEncode)
  .add(
    'urlize',
    ['trim_url_limit?: int', 'nofollow?: bool', 'target?: str', 'rel?: str', 'extra_schemes?: list'],
    urlize,
  );
