import { splitAtCommas } from '../../engine/type-text.ts';

/** The parts of a struct, list or map type. */
export type Members<T> =
  | { readonly kind: 'struct'; readonly fields: readonly { readonly name: string; readonly type: T }[] }
  | { readonly kind: 'list' | 'map'; readonly item: T };

/** Reads `struct(a int)`, `int[]` and `map(varchar, int)`, and Hive's `struct<a:int>`, `array<int>` and `map<string,int>`. */
export function membersOf(written: string): Members<string> | undefined {
  const type = written.trim();
  if (type.endsWith('[]')) return { kind: 'list', item: type.slice(0, -2) };
  const [, word = '', inside = ''] = /^(struct|array|map)\s*[(<](.*)[)>]$/is.exec(type) ?? [];
  const parts = splitAtCommas(inside);
  switch (word.toLowerCase()) {
    case 'struct':
      return { kind: 'struct', fields: parts.map(fieldOf) };
    case 'array':
      return { kind: 'list', item: inside };
    case 'map':
      return { kind: 'map', item: parts[1] ?? '' };
    default:
      return undefined;
  }
}

function fieldOf(text: string): { name: string; type: string } {
  const [, name = '', type = ''] = /^\s*("(?:[^"]|"")*"|`[^`]*`|[^\s:]+)\s*:?(.*)$/s.exec(text) ?? [];
  return { name: name.replace(/^(["`])(.*)\1$/s, '$2').replaceAll('""', '"'), type: type.trim() };
}
