import { WhError } from '../diagnostics/diagnostic.ts';
import type { SourceFile } from '../diagnostics/location.ts';
import { isDict, str, type Value } from '../template/index.ts';
import { parseYamlValue } from './yaml-values.ts';

export type Vars = ReadonlyMap<string, Value>;

/** The mapping given to `--vars`. */
export function readCliVars(text: string | undefined, isDbt: boolean): Vars {
  const vars = parseYamlValue({ path: '--vars', text: text ?? '' }, isDbt) ?? new Map<Value, Value>();
  // Without the space, YAML reads `{day:1}` as a key with no value.
  if (isDict(vars) && ![...vars].some(([key, value]) => str(key).includes(':') && value === null)) return vars as Vars;
  throw new WhError({
    code: 'invalid-vars',
    message: '--vars must be a YAML mapping',
    hint: `Write it as --vars '{name: value}', with a space after the colon.`,
  });
}

/** What a project file has under `vars:`. It is parsed anew, so that keys that are numbers stay numbers. */
export function readFileVars(file: SourceFile, isDbt: boolean): Vars {
  const settings = parseYamlValue(file, isDbt);
  const vars = isDict(settings) ? settings.get('vars') : undefined;
  return isDict(vars) ? (vars as Vars) : new Map();
}

/** What a package sees, from the vars of project files, weakest first. In each, a package's name opens a scope. */
export function varsInScope(packageName: string, files: readonly Vars[], cliVars: Vars): Vars {
  const scopes = files.flatMap((vars) => {
    const scoped = vars.get(packageName);
    return scoped instanceof Map ? [vars, scoped as Vars] : [vars];
  });
  return new Map([...scopes, cliVars].flatMap((vars) => [...vars]));
}
