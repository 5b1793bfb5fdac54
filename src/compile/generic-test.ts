import { WhError } from '../diagnostics/diagnostic.ts';
import type { Location } from '../diagnostics/location.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import {
  fromJs,
  hasJinja,
  isDict,
  renderNative,
  type Globals,
  type Keywords,
  type RenderOptions,
  type Template,
  type Value,
} from '../template/index.ts';
import { embeddedTemplate } from './embedded.ts';
import type { MacroIndex } from './macro-index.ts';
import type { TestNode } from './node.ts';
import type { DefinedMacro } from './package-macros.ts';

export type Generic = NonNullable<TestNode['generic']>;

export function testMacro(
  { name, namespace }: Generic,
  macros: MacroIndex,
  packageName: string,
): DefinedMacro | undefined {
  return macros.find(`${namespace === undefined ? '' : `${namespace}.`}test_${name}`, packageName);
}

export function unknownTest(
  { name, namespace }: Generic,
  macros: MacroIndex,
  packageName: string,
  location: Location,
): WhError {
  const written = namespace === undefined ? name : `${namespace}.${name}`;
  const known = macros
    .namesFor(packageName)
    .flatMap((macro) => (/(^|\.)test_/.test(macro) ? macro.replace(/(^|\.)test_/, '$1') : []));
  const isMissingPackage = namespace !== undefined && !macros.isNamespace(namespace);
  return new WhError({
    code: 'unknown-test',
    message: `There is no test named "${written}".`,
    hint: isMissingPackage
      ? `The package "${namespace}" isn't installed. List it in packages.yml and run wh deps.`
      : (didYouMean(written, known) ?? `Define it as {% test ${name}(model) %} in a file of macros.`),
    location,
  });
}

/** The call of a test's macro, as a template that lies where the test is declared. */
export function testCall(macro: Value, args: Keywords, at: () => Location): readonly [Template, Globals] {
  return [embeddedTemplate('{{ test(**arguments) }}', at), (name) => (name === 'test' ? macro : new Map(args))];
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
