import type { Members } from '../../engine/loader.ts';
import { splitAtCommas } from '../../engine/type-text.ts';

/** The same members, each with what `change` makes of its type. A struct's field also passes its name. */
export function mapMembers<T, U>(members: Members<T>, change: (type: T, field?: string) => U): Members<U> {
  if (members.kind === 'list') return { kind: 'list', item: change(members.item) };
  if (members.kind === 'map') return { kind: 'map', key: change(members.key), item: change(members.item) };
  return { kind: 'struct', fields: members.fields.map(({ name, type }) => ({ name, type: change(type, name) })) };
}

/** Reads `struct(a int)`, `int[]` and `map(varchar, int)`, and Hive's `struct<a:int>`, `array<int>` and `map<string,int>`. */
export function membersOf(written: string): Members<string> | undefined {
  const type = written.trim();
  const [, item] = /^(.*)\[\d*\]$/s.exec(type) ?? [];
  if (item !== undefined) return { kind: 'list', item };
  const [, word = '', inside = ''] = /^(struct|array|map)\s*[(<](.*)[)>]$/is.exec(type) ?? [];
  const parts = splitAtCommas(inside);
  switch (word.toLowerCase()) {
    case 'struct':
      return { kind: 'struct', fields: parts.map(fieldOf) };
    case 'array':
      return { kind: 'list', item: inside };
    case 'map':
      return { kind: 'map', key: parts[0]?.trim() ?? '', item: parts[1] ?? '' };
    default:
      return undefined;
  }
}

function fieldOf(text: string): { name: string; type: string } {
  const [, name = '', type = ''] = /^\s*("(?:[^"]|"")*"|`[^`]*`|[^\s:]+)\s*:?(.*)$/s.exec(text) ?? [];
  return { name: name.replace(/^(["`])(.*)\1$/s, '$2').replaceAll('""', '"'), type: type.trim() };
}
