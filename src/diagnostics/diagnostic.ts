/**
 * Whatever wh tells a user is wrong is a `Diagnostic`: a code, a cause, a fix and a place. The terminal, JSON and the
 * editor all show this one shape. A `WhError` carries diagnostics, and any other error is a fault in wh.
 */
import type { DiagnosticCode } from './codes.ts';
import { formatLocation, type Location } from './location.ts';

/** A symbol, so that what is kept under it is copied along with a diagnostic and never becomes JSON. */
export const FULL_MESSAGE = Symbol('full message');

/** The one shape of every error and warning that a user sees. */
export interface Diagnostic {
  readonly code: DiagnosticCode;
  /** Says what is wrong. */
  readonly message: string;
  /** Says how to mend it. */
  readonly hint?: string | undefined;
  readonly location?: Location | undefined;
  /** Further lines: the macro calls that led here, the path of a leak. */
  readonly notes?: readonly string[] | undefined;
  /** An error unless stated. */
  readonly severity?: 'error' | 'warning';
  /** Set where values that may be personal were taken out of `message`. */
  readonly [FULL_MESSAGE]?: string | undefined;
}

const VALUES_HIDDEN = 'Values are hidden because they may be personal. Run the select with wh show to see them.';

export function withValuesHidden(diagnostic: Diagnostic, message: string): Diagnostic {
  if (message === diagnostic.message) return diagnostic;
  const notes = [...(diagnostic.notes ?? []), VALUES_HIDDEN];
  return { ...diagnostic, message, notes, [FULL_MESSAGE]: diagnostic.message };
}

/** For a caller that knows that no personal value can have been read. */
export function withValuesShown({ [FULL_MESSAGE]: message, ...rest }: Diagnostic): Diagnostic {
  return message === undefined
    ? rest
    : { ...rest, message, notes: rest.notes?.filter((note) => note !== VALUES_HIDDEN) };
}

/** A fault of the project, the call or the data. Any other exception is a bug in wh. */
export class WhError extends Error {
  readonly diagnostics: readonly Diagnostic[];

  constructor(found: Diagnostic | readonly Diagnostic[]) {
    const diagnostics = 'code' in found ? [found] : found;
    super(diagnostics.map((diagnostic) => diagnostic.message).join('\n'));
    this.name = 'WhError';
    this.diagnostics = diagnostics;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What was thrown, with `code` if it is none of wh's own errors. */
export function diagnosticsOf(error: unknown, code: DiagnosticCode): readonly Diagnostic[] {
  return error instanceof WhError ? error.diagnostics : [{ code, message: messageOf(error) }];
}

/** Gathers the faults of many independent pieces of work, so that they are reported together. */
export class Problems {
  readonly errors: Diagnostic[] = [];
  readonly warnings: Diagnostic[] = [];

  add(...diagnostics: readonly Diagnostic[]): void {
    for (const diagnostic of diagnostics) {
      (diagnostic.severity === 'warning' ? this.warnings : this.errors).push(diagnostic);
    }
  }

  /** The result of `work`, or undefined once its WhError is noted. */
  attempt<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof WhError)) throw error;
      this.add(...error.diagnostics);
      return undefined;
    }
  }

  throwIfAny(): void {
    if (this.errors.length > 0) throw new WhError(this.errors);
  }
}

/** The first of those that say the same of the same place. */
export function withoutRepeats(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const firsts = new Map<string, Diagnostic>();
  for (const diagnostic of diagnostics) {
    const key = `${diagnostic.location ? formatLocation(diagnostic.location) : ''} ${diagnostic.message}`;
    if (!firsts.has(key)) firsts.set(key, diagnostic);
  }
  return [...firsts.values()];
}
