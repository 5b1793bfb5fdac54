import { WhError } from '../diagnostics/diagnostic.ts';

/** The schema of all that wh keeps for itself: the ledger, and what replaying a day needs. */
export const STATE_SCHEMA = '_wh';

/** Covers everything in `STATE_SCHEMA`. Raise it only together with a tested migration. */
export const STATE_FORMAT = 2;

/** One fact of the ledger. Engines store these without looking inside; a null `value` removes the fact. */
export interface StateRecord {
  readonly scope: string;
  readonly key: string;
  /** JSON, on one line. */
  readonly value: string | null;
}

/** Scope, then key, to value. */
export type State = Map<string, Map<string, string>>;

export function checkStateFormat(found: number): void {
  if (found <= STATE_FORMAT) return;
  throw new WhError({
    code: 'newer-state',
    message: `This warehouse was written by a newer wh: its state has format ${found}, and this version reads up to ${STATE_FORMAT}.`,
    hint: 'Upgrade wh. Nothing was changed.',
  });
}
