// Spark reads a URL as a `java.net.URI`, which refuses a space and keeps the scheme's case. Hive uses `java.net.URL`.
import { GROUPS, URL_PATTERN } from '../functions/urls.ts';
import { STRING } from '../types/type.ts';
import { asType, castTo, extracted, type Operand } from './operand.ts';
import type { SparkRule } from './rule.ts';

const PARTS: Readonly<Record<string, (group: (name: string) => string) => string>> = {
  PROTOCOL: (group) => `lower(${group('scheme')})`,
  AUTHORITY: (group) => `substr(nullif(${group('authority')}, ''), 3)`,
  USERINFO: (group) => `get(regexp_extract_all(${group('login')}, '^([^@]*)@$'), 0)`,
  HOST: (group) => `if(${group('login')} like '%@%@', '', ${group('host')})`,
  PATH: (group) => `concat(${group('path')}, ${group('bare')})`,
  FILE: (group) => `concat(${group('path')}, ${group('bare')}, ${group('query')})`,
  QUERY: (group) => `substr(nullif(${group('query')}, ''), 2)`,
  REF: (group) => `substr(nullif(${group('ref')}, ''), 2)`,
};

export const parseUrl: SparkRule = (_, url, { constant }, key?: Operand) => {
  const part = Object.hasOwn(PARTS, constant ?? '') ? PARTS[constant ?? ''] : undefined;
  if (!part || (key && constant !== 'QUERY')) return castTo('null', STRING);
  const group = (name: string): string => extracted(asType(url, STRING), URL_PATTERN, GROUPS.indexOf(name) + 1);
  const found = `if(${group('scheme')} <> '', ${part(group)}, null)`;
  return key ? `get(regexp_extract_all(${found}, '(?:&|^)' || ${asType(key, STRING)} || '=([^&]*)'), 0)` : found;
};
