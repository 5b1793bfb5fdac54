import type { Location } from '../diagnostics/location.ts';
import { parseTemplate, type Template } from '../template/index.ts';

/** A template that is the value of a setting. Its errors are shown at the setting, if it has a place. */
export function embeddedTemplate(text: string, at: () => Location | undefined): Template {
  return parseTemplate({ path: '<setting>', text, embeddedAt: at });
}
