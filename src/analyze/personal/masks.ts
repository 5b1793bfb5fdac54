import type { Macro } from '../../compile/compiler.ts';
import type { Project } from '../../project/project.ts';
import { tokenize, type Range, type SqlDialect } from '../../sql/index.ts';

const [OWN_MASK, LIBRARY_MASK, MASK_END] = ['/*wh:mask*/', '/*wh:library-mask*/', '/*wh:end*/'];

/**
 * Masks are the library's, the project's own versions of those, and macros documented with `meta: {mask: true}`. Their
 * output is put between comments, which change nothing in the SQL and tell afterwards which parts of it a mask wrote.
 */
export function maskMarker(macros: readonly Macro[]): (macro: Macro) => ((output: string) => string) | undefined {
  const library = new Set(
    macros.filter(({ name, inLibrary }) => inLibrary && name.startsWith('mask_')).map(({ name }) => name),
  );
  return ({ name, meta, inLibrary }) => {
    if ((meta['mask'] ?? library.has(name)) !== true) return undefined;
    return (output) => (inLibrary ? LIBRARY_MASK : OWN_MASK) + output + MASK_END;
  };
}

/** What the project's YAML says of which macros are masks, which no node's own files tell. */
export function maskSettings({ packages }: Project): unknown[] {
  const documented = packages.flatMap(({ properties }) => [...properties.macros.values()]);
  return documented.flatMap(({ name, meta }) => ('mask' in meta ? [name, meta['mask']] : []));
}

export interface MaskedParts {
  /** Whether this part of the SQL starts in what a mask wrote. */
  isMasked(this: void, range: Range): boolean;
  /** Whether one of the library's masks wrote all of it. */
  isLibraryMask(this: void, range: Range): boolean;
}

export function maskedParts(sql: string, dialect: SqlDialect): MaskedParts {
  const open: { start: number; inLibrary: boolean }[] = [];
  const masks: (Range & { inLibrary: boolean })[] = [];
  for (const { text, start } of sql.includes('/*') ? tokenize(sql, dialect, { trivia: true }) : []) {
    // A filter such as `upper` may have been applied to the mask's output.
    const marker = text.toLowerCase();
    if (marker === OWN_MASK || marker === LIBRARY_MASK) open.push({ start, inLibrary: marker === LIBRARY_MASK });
    const closed = marker === MASK_END ? open.pop() : undefined;
    if (closed) masks.push({ ...closed, end: start });
  }
  return {
    isMasked: (range) => masks.some(({ start, end }) => start < range.start && range.start < end),
    isLibraryMask: (range) =>
      masks.some(({ start, end, inLibrary }) => inLibrary && start < range.start && range.end <= end),
  };
}
