import { WhError } from '../diagnostics/diagnostic.ts';
import type { Location } from '../diagnostics/location.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import type { DefinedMacro, MacroIndex } from './macro-index.ts';
import type { TestNode } from './node.ts';
import { embeddedTemplate } from './text.ts';
import type { Globals, Keywords, Template, Value } from '../template/index.ts';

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
