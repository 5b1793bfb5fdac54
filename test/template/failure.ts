import { WhError, type Diagnostic } from '../../src/diagnostics/diagnostic.ts';
import { pythonModules, renderTemplate } from '../../src/template/index.ts';

/** The diagnostic that rendering `template` ends in. */
export function failureOf(template: string): Diagnostic | undefined {
  try {
    renderTemplate(template, { modules: pythonModules });
  } catch (error) {
    if (error instanceof WhError) return error.diagnostics[0];
    throw error;
  }
  throw new Error('The template rendered.');
}
