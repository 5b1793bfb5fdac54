import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { formatLocation } from '../diagnostics/location.ts';
import { redact } from '../diagnostics/secrets.ts';
import type { Outcome } from './outcome.ts';

// An error's own message may quote a row. These reasons are made of wh's words alone, so they can be stored and sent.

const FAULTS: Readonly<Record<string, string>> = {
  'cannot-open': "the warehouse couldn't be opened",
  'column-not-delivered': 'a column that it reads is no longer delivered',
  'connection-lost': 'the connection was lost',
  'duplicate-key': 'a key came twice',
  'files-gone': 'some of its files are gone',
  'history-at-risk': 'it would lose history',
  locked: 'the warehouse was in use by another process',
  'missing-file': 'its files are missing',
  'personal-data': 'it would publish personal data',
  'sql-error': 'its SQL failed',
  'template-error': 'its template failed',
};

/** Why a step failed or was skipped. Undefined for any other, and for a test that found failing rows. */
export function reasonOf({ node, status, message, diagnostics }: Outcome): string | undefined {
  if (status === 'skipped') return message;
  if (status !== 'error') return node.kind === 'unit_test' ? message : undefined;
  const isInput = node.kind === 'source' || node.kind === 'seed';
  return message ?? describeFault(diagnostics, isInput ? "it couldn't be loaded" : 'it has an error');
}

/** The first error's kind and place. `otherwise` stands for a kind that has no words of its own. */
export function describeFault(diagnostics: readonly Diagnostic[], otherwise: string): string {
  const fault = diagnostics.find(({ severity }) => severity !== 'warning');
  if (!fault) return otherwise;
  const place = fault.location ? `, at ${formatLocation(fault.location)}` : '';
  return redact(`${FAULTS[fault.code] ?? otherwise}${place} [${fault.code}]`);
}
