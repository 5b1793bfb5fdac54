import { WhError } from '../diagnostics/diagnostic.ts';
import type { SourceFile } from '../diagnostics/location.ts';
import type { Value } from '../template/index.ts';
import { isData, parseYaml, type Data } from './yaml.ts';

export type Vars = ReadonlyMap<string, Value>;

const AS_WRITTEN = { bigints: true, onDuplicateKey: (): void => undefined };

/** The mapping given to `--vars`. */
export function readCliVars(text = ''): Vars {
  const data = parseYaml({ path: '--vars', text }, AS_WRITTEN) ?? {};
  // Without the space, YAML reads `{day:1}` as a key with no value.
  const joined = isData(data) ? Object.keys(data).find((key) => key.includes(':') && data[key] === null) : undefined;
  if (isData(data) && joined === undefined) return varsOf(data);
  throw new WhError({
    code: 'invalid-vars',
    message: '--vars must be a YAML mapping',
    hint: `Write it as --vars '{name: value}', with a space after the colon.`,
  });
}

/** What a project file has under `vars:`. It is parsed anew, so that `1.0` stays apart from `1`. */
export function readFileVars(file: SourceFile): Vars {
  const data = parseYaml(file, AS_WRITTEN);
  return isData(data) && isData(data['vars']) ? varsOf(data['vars']) : new Map();
}

/** What a package sees, from the vars of project files, weakest first. In each, a package's name opens a scope. */
export function varsInScope(packageName: string, files: readonly Vars[], cliVars: Vars): Vars {
  const scopes = files.flatMap((vars) => {
    const scoped = vars.get(packageName);
    return scoped instanceof Map ? [vars, scoped as Vars] : [vars];
  });
  return new Map([...scopes, cliVars].flatMap((vars) => [...vars]));
}

function varsOf(data: Data): Map<string, Value> {
  return new Map(Object.entries(data).map(([name, value]) => [name, valueOf(value)]));
}

function valueOf(data: unknown): Value {
  if (Array.isArray(data)) return data.map(valueOf);
  return isData(data) ? varsOf(data) : (data as Value);
}
