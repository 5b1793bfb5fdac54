import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Location } from '../diagnostics/location.ts';
import {
  parseTemplate,
  renderNative,
  isDict,
  fromJs,
  type Globals,
  type RenderOptions,
  type Template,
  type Value,
} from '../template/index.ts';

export function hasJinja(text: string): boolean {
  return /\{[{%#]/.test(text);
}

/** A template that passed a limit took seconds to do so, and so may every other user of its macro. So work stops there. */
export function isRunaway({ code }: Diagnostic): boolean {
  return code === 'template-limit';
}

/** A template that is the value of a setting. Its errors are shown at the setting, if it has a place. */
export function embeddedTemplate(text: string, at: () => Location | undefined): Template {
  return parseTemplate({ path: '<setting>', text, embeddedAt: at });
}

const BARE_CALL = /^\s*(env_var|ref|var|source|doc)\s*\(.+\)\s*$/;

/** A test's arguments as values. Each text in them is a template, and a call such as `ref('a')` needs no braces. */
export function renderArguments(
  written: Readonly<Record<string, unknown>>,
  globals: Globals,
  options: RenderOptions,
  at: () => Location,
): Map<string, Value> {
  const render = (value: Value): Value => {
    if (Array.isArray(value)) return value.map(render);
    if (isDict(value)) return new Map([...value].map(([key, item]) => [key, render(item)]));
    if (typeof value !== 'string') return value;
    const text = BARE_CALL.test(value) ? `{{ ${value} }}` : value;
    return hasJinja(text) ? renderNative(embeddedTemplate(text, at), globals, options) : value;
  };
  return new Map(
    Object.entries(written).map(([name, value]) => [
      name,
      name === 'column_name' && !hasJinja(String(value)) ? fromJs(value) : render(fromJs(value)),
    ]),
  );
}
