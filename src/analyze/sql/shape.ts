/** As much of a type as decides which columns `unnest(x)` and `x.*` give. */
export type Shape =
  | { readonly kind: 'scalar' }
  | { readonly kind: 'list'; readonly item: Shape | undefined }
  | { readonly kind: 'struct'; readonly fields: readonly Field[] };

export interface Field {
  readonly name: string;
  readonly shape: Shape | undefined;
}

/** Reads a type as DuckDB prints it, such as `STRUCT(id INTEGER, "a b" VARCHAR[])[]`. */
export function shapeOfType(type: string): Shape {
  const item = /^(.*)\[\d*\]$/s.exec(type)?.[1];
  if (item !== undefined) return { kind: 'list', item: shapeOfType(item) };
  const fields = /^STRUCT\((.*)\)$/s.exec(type)?.[1];
  return fields === undefined ? { kind: 'scalar' } : { kind: 'struct', fields: splitFields(fields).map(readField) };
}

function readField(text: string): Field {
  const [, quoted, bare = '', type = ''] = /^(?:"((?:[^"]|"")*)"|(\S+)) ?(.*)$/s.exec(text) ?? [];
  return { name: quoted?.replaceAll('""', '"') ?? bare, shape: shapeOfType(type) };
}

function splitFields(text: string): string[] {
  const fields: string[] = [];
  let [start, depth] = [0, 0];
  for (const { 0: token, index } of text.matchAll(/"[^"]*"|'[^']*'|[(),]/g)) {
    if (token === '(') depth++;
    if (token === ')') depth--;
    if (token !== ',' || depth > 0) continue;
    fields.push(text.slice(start, index).trim());
    start = index + 1;
  }
  return [...fields, text.slice(start).trim()];
}

export function itemShape(shape: Shape | undefined): Shape | undefined {
  return shape?.kind === 'list' ? shape.item : undefined;
}
