import { isAlias, isMap, isNode, isScalar, isSeq, parseDocument, type Document, type Pair } from 'yaml';
import { locate, type Location, type SourceFile } from '../diagnostics/location.ts';

export type KeyPath = readonly (string | number)[];

/** A value in a YAML file. Its position is worked out only when a diagnostic needs it. */
export interface Place {
  readonly file: SourceFile;
  readonly path: KeyPath;
}

export function within(place: Place, ...path: KeyPath): Place {
  return { file: place.file, path: [...place.path, ...path] };
}

/** The position of the value at `path` below `place`, or of the nearest one above it that is written. */
export function locatePlace(place: Place, ...path: KeyPath): Location {
  return locateInYaml(place.file, offsetOf(within(place, ...path)));
}

const SECRET_VALUE = /((?:password|passphrase|secret|token|_key)\w*["']?\s*[:=]\s*)\S.*|(:\/\/[^\s:/@]*:)\S+(?=@)/gi;
/** The path of a webhook's address is its password. */
const WEBHOOK_VALUE = /(\burl["']?\s*:\s*["']?https?:\/\/[^\s/]+\/|authorization["']?\s*:\s*)\S.*/gi;

/** Hides passwords in the code frame. Those of other targets, or in a file that doesn't parse, are not known as secrets. */
export function locateInYaml(file: SourceFile, offset: number): Location {
  const location = locate(file, offset);
  const hide = (line: string): string => line.replace(SECRET_VALUE, '$1$2*****').replace(WEBHOOK_VALUE, '$1*****');
  return { ...location, excerpt: location.excerpt?.map(hide) };
}

const documents = new WeakMap<SourceFile, Document>();

/** The first call for a file parses it again, so don't call this for every node. */
export function offsetOf({ file, path }: Place): number {
  const document = documents.get(file) ?? parseDocument(file.text, { uniqueKeys: false });
  documents.set(file, document);
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = findPair(document, node, String(key));
    const start: unknown = isSeq(node) ? node.items[Number(key)] : pair?.key;
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
    node = pair ? pair.value : start;
  }
  return offset;
}

function findPair(document: Document, node: unknown, key: string): Pair | undefined {
  if (!isMap(node)) return undefined;
  const own = (name: string): Pair | undefined =>
    node.items.findLast((pair) => isScalar(pair.key) && String(pair.key.value) === name);
  const merged = own('<<')?.value;
  const sources: unknown[] = isSeq(merged) ? merged.items : [merged];
  return sources.reduce<Pair | undefined>(
    (found, source) => found ?? findPair(document, isAlias(source) ? source.resolve(document) : source, key),
    own(key),
  );
}
