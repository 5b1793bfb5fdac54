import { type Diagnostic, WhError } from './diagnostic.ts';

/** What becomes of a warning with this code. */
export type WarningPolicy = (code: string) => 'error' | 'warn' | 'silence';

/** Throws the warnings that count as errors, and otherwise gives those to show. */
export function applyPolicy(policy: WarningPolicy, warnings: readonly Diagnostic[]): Diagnostic[] {
  const errors = warnings.filter(({ code }) => policy(code) === 'error');
  if (errors.length > 0) throw new WhError(errors.map((warning) => ({ ...warning, severity: 'error' })));
  return warnings.filter(({ code }) => policy(code) === 'warn');
}
