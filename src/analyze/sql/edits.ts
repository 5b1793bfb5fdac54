export interface Edit {
  readonly offset: number;
  readonly length: number;
  readonly text: string;
}

export interface Edited {
  readonly sql: string;
  /** Where an offset in `sql` was before the edits. */
  original(offset: number): number;
}

export function applyEdits(sql: string, edits: readonly Edit[]): Edited {
  const ordered = edits.toSorted((a, b) => a.offset - b.offset);
  return {
    sql: ordered.reduceRight(
      (sofar, { offset, length, text }) => sofar.slice(0, offset) + text + sofar.slice(offset + length),
      sql,
    ),
    original: (edited) =>
      ordered.reduce(
        (at, { offset, length, text }) => (at > offset ? Math.max(offset, at - text.length + length) : at),
        edited,
      ),
  };
}
