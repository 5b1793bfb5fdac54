import { WhError } from '../diagnostics/diagnostic.ts';

/** An error without a place: the evaluator adds that of the expression it was working on. */
export function fault(message: string, hint?: string): WhError {
  return new WhError({ code: 'template-error', message, hint });
}
