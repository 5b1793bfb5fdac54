import { WhError } from '../../diagnostics/diagnostic.ts';
import { locateSite, type TemplateSource } from '../site.ts';

export function syntaxError(source: TemplateSource, offset: number, message: string, hint?: string): WhError {
  return new WhError({ code: 'template-syntax', message, hint, location: locateSite({ source, offset }) });
}
