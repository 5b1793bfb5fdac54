import { WhError } from '../diagnostics/diagnostic.ts';
import { isData } from '../project/data.ts';
import type { Project } from '../project/project.ts';
import { parseYaml } from '../project/yaml.ts';
import type { WarningPolicy } from '../diagnostics/warnings.ts';
import type { CommonOptions } from './options.ts';

/** What dbt calls wh's warnings. Either name will do in `warn_error_options`. */
const DBT_NAMES: Readonly<Record<string, readonly string[]>> = {
  'deprecated-model': ['DeprecatedModel', 'DeprecatedReference', 'UpcomingReferenceDeprecation'],
  'disabled-ref': ['NodeNotFoundOrDisabled'],
  'empty-selector': ['NoNodesForSelectionCriteria'],
  'late-source': ['LogFreshnessResult'],
  'nothing-selected': ['NothingToDo'],
  'template-warning': ['JinjaLogWarning'],
  'test-warning': ['LogTestResult'],
  'unknown-ref': ['NodeNotFoundOrDisabled'],
  'unknown-source': ['NodeNotFoundOrDisabled'],
  'unpinned-package': ['DepsUnpinned'],
  'unused-folder-config': ['UnusedResourceConfigPath'],
  'unused-properties': ['NoNodeForYamlKey', 'MacroNotFoundForPatch'],
};

/** The keys of `warn_error_options`, each with its older spelling. */
const KEYS = { error: ['error', 'include'], warn: ['warn', 'exclude'], silence: ['silence'] };

/** From `--warn-error` and `--warn-error-options`, or else from the project's flags of those names. */
export function warningPolicyOf(options: CommonOptions, flags: Project['flags']): WarningPolicy {
  const { warnError, warnErrorOptions: text } = options;
  const stated = text === undefined ? flags['warn_error_options'] : parseYaml({ path: '--warn-error-options', text });
  const lists = stated ?? {};
  if (!isData(lists) || !Object.keys(lists).every((key) => Object.values(KEYS).flat().includes(key))) {
    throw new WhError({
      code: 'bad-flags',
      message: 'warn_error_options must be a mapping of error, warn and silence.',
      hint: "Write it as '{error: all, warn: [unused-properties]}'.",
    });
  }
  const names = (keys: readonly string[]): unknown[] => keys.flatMap((key) => lists[key] ?? []);
  const [errors, warnings, silenced] = [names(KEYS.error), names(KEYS.warn), names(KEYS.silence)];
  const allAreErrors = (warnError ?? flags['warn_error']) === true || errors.includes('all') || errors.includes('*');
  return (code) => {
    const isIn = (list: readonly unknown[]): boolean =>
      [code, ...(DBT_NAMES[code] ?? [])].some((name) => list.includes(name));
    if (isIn(silenced)) return 'silence';
    return !isIn(warnings) && (allAreErrors || isIn(errors)) ? 'error' : 'warn';
  };
}
