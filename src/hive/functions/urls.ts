import { STRING } from '../types/type.ts';
import { quoteText, share, when } from '../values/sql.ts';
import { nullOf, type Value } from '../values/value.ts';
import { constantOf, result, text, typed, type Functions } from './define.ts';

/** What `java.net.URL` takes: a scheme that it has a handler for, and a port that is a number. */
export const URL_PATTERN = [
  String.raw`(?s)^[\x00- ]*(?i:url:)?(?i:(https?|ftp|file)):`,
  String.raw`(?:(//(?:((?:[^/?#]*@)+))?(\[[^/?#\]]*\]|[^/?#:@]*)(?::\+?\d*)?)(/[^?#]*?)?|(/?[^/?#][^?#]*?|/)?)`,
  String.raw`(\?[^#]*?)?(#.*?)?[\x00- ]*$`,
].join('');
export const GROUPS = ['scheme', 'authority', 'login', 'host', 'path', 'bare', 'query', 'ref'];

/** Java gives neither a host nor a user where there are two `@`. */
const PARTS: Readonly<Record<string, (url: string) => string>> = {
  PROTOCOL: (url) => `lower(${url}.scheme)`,
  AUTHORITY: (url) => `nullif(${url}.authority, '')[3:]`,
  USERINFO: (url) => when(`${url}.login not like '%@%@'`, `nullif(${url}.login, '')[:-2]`),
  HOST: (url) => when(`${url}.login like '%@%@'`, "''", `${url}.host`),
  PATH: (url) => `${url}.path || ${url}.bare`,
  FILE: (url) => `${url}.path || ${url}.bare || ${url}.query`,
  QUERY: (url) => `nullif(${url}.query, '')[2:]`,
  REF: (url) => `nullif(${url}.ref, '')[2:]`,
};

export function urlPart(url: Value, name: string, key?: Value): Value {
  const part = Object.hasOwn(PARTS, name) ? PARTS[name] : undefined;
  if (!part || (key && name !== 'QUERY')) return nullOf(STRING);
  const groups = `regexp_extract(${url.sql}, ${quoteText(URL_PATTERN)}, [${GROUPS.map(quoteText).join(', ')}])`;
  const found: Value = { sql: share([groups], (parts) => when(`${parts}.scheme <> ''`, part(parts))), type: STRING };
  // As in Hive, the key is a regular expression.
  return key
    ? result(
        STRING,
        [found, key],
        (query, sought) => `regexp_extract_all(${query}, '(?:&|^)' || ${sought} || '=([^&]*)', 1)[1]`,
      )
    : found;
}

export const URL_FUNCTIONS: Functions = {
  parse_url: typed({ required: [text, text], optional: [text] }, (context, url, part, key) =>
    urlPart(url, constantOf(part, 'The part', context) ?? '', key),
  ),
};
