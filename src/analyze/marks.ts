import type { Macro } from '../compile/compiler.ts';
import type { Node } from '../compile/node.ts';
import type { ColumnProperties } from '../project/properties.ts';

export interface Mark {
  readonly column: ColumnProperties;
  readonly kind: string;
}

/** The columns and struct fields of a node that are documented with `meta: {pii: KIND}`. */
export function marksOf(node: Node): Mark[] {
  return ('columns' in node ? node.columns : []).flatMap((column) => {
    const { pii } = column.meta;
    if (pii === undefined || pii === null || pii === false) return [];
    return [{ column, kind: typeof pii === 'string' && pii !== '' ? pii : 'personal' }];
  });
}

/** The library's masks, the project's own versions of them, and macros documented with `meta: {mask: true}`. */
export function maskTest(macros: readonly Macro[]): (macro: Macro) => boolean {
  const library = new Set(
    macros.filter(({ name, inLibrary }) => inLibrary && name.startsWith('mask_')).map(({ name }) => name),
  );
  return ({ name, meta }) => (meta['mask'] ?? library.has(name)) === true;
}

/** Comments change nothing in the SQL, and tell afterwards which parts of it a mask wrote. */
export function markAsMasked(output: string): string {
  return `/*wh:mask*/${output}/*wh:end*/`;
}

/** Tells whether an offset lies in what a mask wrote. */
export function maskedParts(sql: string): (offset: number) => boolean {
  const starts: number[] = [];
  const ranges: (readonly [number, number])[] = [];
  for (const { 1: side, index } of sql.matchAll(/\/\*wh:(mask|end)\*\//gi)) {
    if (side?.toLowerCase() === 'mask') starts.push(index);
    else ranges.push([starts.pop() ?? index, index]);
  }
  return (offset) => ranges.some(([start, end]) => start < offset && offset < end);
}
