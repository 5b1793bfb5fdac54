import type { Range } from '../sql/index.ts';

/** HiveQL that is wrong, or whose result wh can't match. Whoever knows the file turns it into a diagnostic. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly hint?: string,
    /** Code that sees only values leaves this out, and `located` fills it in. */
    public at?: Range,
  ) {
    super(message);
  }
}

export function refuse(message: string, hint?: string, at?: Range): never {
  throw new Refusal(message, hint, at);
}

/** Gives a refusal from `work` this place, unless it has a nearer one. */
export function located<T>(at: Range, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof Refusal) error.at ??= at;
    throw error;
  }
}
