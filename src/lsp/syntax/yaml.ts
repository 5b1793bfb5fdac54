import { isMap, isScalar, isSeq, parseDocument, type Scalar } from 'yaml';
import type { SourceFile } from '../../diagnostics/location.ts';
import type { KeyPath, Place } from '../../project/place.ts';
import type { Word } from './calls.ts';

/** A key or a value, without its quotes. The path of a key ends in that key. */
export interface YamlScalar extends Word {
  readonly path: KeyPath;
  readonly isKey: boolean;
}

const known = new WeakMap<SourceFile, YamlScalar[]>();

export function isYaml({ path }: Pick<SourceFile, 'path'>): boolean {
  return /\.ya?ml$/i.test(path);
}

/** In the order of the text. What an alias stands for is listed only where it is written. */
export function scalarsOf(file: SourceFile): readonly YamlScalar[] {
  const scalars = known.get(file) ?? [];
  if (known.has(file)) return scalars;
  const add = ({ range, type, value }: Scalar, path: KeyPath, isKey: boolean): void => {
    const quote = type === 'QUOTE_SINGLE' || type === 'QUOTE_DOUBLE' ? 1 : 0;
    if (range) scalars.push({ text: String(value), start: range[0] + quote, end: range[1] - quote, path, isKey });
  };
  const visit = (node: unknown, path: KeyPath): void => {
    if (isScalar(node)) add(node, path, false);
    if (isSeq(node)) node.items.forEach((item, index) => visit(item, [...path, index]));
    for (const { key, value } of isMap(node) ? node.items : []) {
      if (!isScalar(key)) continue;
      add(key, [...path, String(key.value)], true);
      visit(value, [...path, String(key.value)]);
    }
  };
  visit(parseDocument(file.text, { uniqueKeys: false }).contents, []);
  known.set(file, scalars);
  return scalars;
}

/** The keys and values at `below` in the place, and under that. */
export function scalarsUnder({ file, path }: Place, ...below: KeyPath): YamlScalar[] {
  const prefix = [...path, ...below];
  return scalarsOf(file).filter((scalar) => prefix.every((key, at) => scalar.path[at] === key));
}

/** The value of `key` in the mapping at the place. */
export function valueAt(place: Place, key: string): YamlScalar | undefined {
  return scalarsUnder(place, key).find(({ isKey, path }) => !isKey && path.length === place.path.length + 1);
}

/** A mapping that the cursor is inside of. `name` is that of the list entry which it belongs to. */
export interface Enclosing {
  readonly key: string;
  readonly name: string | undefined;
}

/** The keys above the cursor, outermost first. Only indentation counts, so the file needn't parse. */
export function enclosingAt(text: string, offset: number): Enclosing[] {
  const lines = text.slice(0, offset).split('\n');
  const depthOf = (line: string): number => /^[ -]*/.exec(line)?.[0].length ?? 0;
  const enclosing: { key: string; name: string | undefined }[] = [];
  let depth = depthOf(lines.pop() ?? '');
  let isInEntry = false;
  for (const line of lines.toReversed()) {
    const [, key, value = ''] = /^[ -]*["']?([^\s#:"']+)["']?:\s*["']?([^\s"'#]*)/.exec(line) ?? [];
    if (key === undefined) continue;
    if (depthOf(line) < depth) {
      enclosing.unshift({ key, name: undefined });
      [depth, isInEntry] = [depthOf(line), true];
    }
    const [inner] = enclosing;
    if (!inner || !isInEntry || depthOf(line) !== depth) continue;
    if (key === 'name') inner.name = value;
    // The dash starts the entry, so the lines above it are another's.
    if (/^\s*-/.test(line)) isInEntry = false;
  }
  return enclosing;
}
