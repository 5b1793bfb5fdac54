import type { Macro } from '../../compile/compiler.ts';
import type { Node } from '../../compile/node.ts';
import type { Project } from '../../project/project.ts';
import type { ColumnProperties } from '../../project/properties.ts';
import { tokenize, type Range, type SqlDialect } from '../../sql/index.ts';

export interface PersonalMark {
  readonly column: ColumnProperties;
  readonly kind: string;
}

/** The columns and struct fields of a node that are documented with `meta: {pii: KIND}`. */
export function marksOf(node: Node): PersonalMark[] {
  return ('columns' in node ? node.columns : []).flatMap((column) => {
    const { pii } = column.meta;
    if (pii === undefined || pii === null || pii === false) return [];
    return [{ column, kind: typeof pii === 'string' && pii !== '' ? pii : 'personal' }];
  });
}

const YES_OR_NO = /^(?:|true|false|yes|no|y|n|none)$/i;

/** Whether the mark keeps a model from being published. Any mark hides values in samples, and is reported by `check`. */
export function isGuarded({ column: { meta } }: PersonalMark, { behaviour }: Project): boolean {
  const { pii } = meta;
  const namesKind = typeof pii === 'string' && !YES_OR_NO.test(pii);
  return behaviour.guard_personal_data || (behaviour.safeguards.guard_personal_data && namesKind);
}

/** The library's masks, the project's own versions of them, and macros documented with `meta: {mask: true}`. */
export function maskTest(macros: readonly Macro[]): (macro: Macro) => boolean {
  const library = new Set(
    macros.filter(({ name, inLibrary }) => inLibrary && name.startsWith('mask_')).map(({ name }) => name),
  );
  return ({ name, meta }) => (meta['mask'] ?? library.has(name)) === true;
}

const [MASK_START, MASK_END] = ['/*wh:mask*/', '/*wh:end*/'];

/** Comments change nothing in the SQL, and tell afterwards which parts of it a mask wrote. */
export function markAsMasked(output: string): string {
  return MASK_START + output + MASK_END;
}

/** Tells whether a part of the SQL starts in what a mask wrote. */
export function maskedParts(sql: string, dialect: SqlDialect): (range: Range) => boolean {
  const starts: number[] = [];
  const masked: Range[] = [];
  for (const { text, start } of sql.includes('/*') ? tokenize(sql, dialect, { trivia: true }) : []) {
    // A filter such as `upper` may have been applied to the mask's output.
    if (text.toLowerCase() === MASK_START) starts.push(start);
    else if (text.toLowerCase() === MASK_END) masked.push({ start: starts.pop() ?? start, end: start });
  }
  return (range) => masked.some(({ start, end }) => start < range.start && range.start < end);
}
