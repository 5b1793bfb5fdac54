import { parseDay } from '../calendar/day.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import type { SourceFile } from '../diagnostics/location.ts';
import { DateValue, type Value } from '../template/index.ts';
import { isData } from './data.ts';
import { parseYaml, yamlSchema } from './yaml.ts';

export type Vars = ReadonlyMap<string, Value>;

const INTEGER_KEY = '\0';

/** js-yaml makes text of every key, and an object sorts keys that are numbers. With this mark they keep type and order. */
class Integer {
  readonly [Symbol.toStringTag] = 'Integer';

  constructor(readonly value: bigint) {}

  toString(): string {
    return INTEGER_KEY + this.value;
  }
}

/** With `hasDates`, a day without quotes is a date, as in dbt. Otherwise it is text. */
function parseVars(file: SourceFile, hasDates: boolean): unknown {
  const schema = yamlSchema(
    (value) => new Integer(value),
    (text) => (hasDates && parseDay(text) ? DateValue.parse(text) : text),
  );
  return parseYaml(file, { schema, onDuplicateKey: () => undefined });
}

/** The mapping given to `--vars`. */
export function readCliVars(text: string | undefined, hasDates: boolean): Vars {
  const data = parseVars({ path: '--vars', text: text ?? '' }, hasDates) ?? {};
  // Without the space, YAML reads `{day:1}` as a key with no value.
  const joined = isData(data) ? Object.keys(data).find((key) => key.includes(':') && data[key] === null) : undefined;
  if (isData(data) && joined === undefined) return valueOf(data) as Vars;
  throw new WhError({
    code: 'invalid-vars',
    message: '--vars must be a YAML mapping',
    hint: `Write it as --vars '{name: value}', with a space after the colon.`,
  });
}

/** What a project file has under `vars:`. It is parsed anew, so that `1.0` stays apart from `1`. */
export function readFileVars(file: SourceFile, hasDates: boolean): Vars {
  const data = parseVars(file, hasDates);
  return isData(data) && isData(data['vars']) ? (valueOf(data['vars']) as Vars) : new Map();
}

/** What a package sees, from the vars of project files, weakest first. In each, a package's name opens a scope. */
export function varsInScope(packageName: string, files: readonly Vars[], cliVars: Vars): Vars {
  const scopes = files.flatMap((vars) => {
    const scoped = vars.get(packageName);
    return scoped instanceof Map ? [vars, scoped as Vars] : [vars];
  });
  return new Map([...scopes, cliVars].flatMap((vars) => [...vars]));
}

function valueOf(data: unknown): Value {
  if (data instanceof Integer) return data.value;
  if (Array.isArray(data)) return data.map(valueOf);
  if (!isData(data)) return data as Value;
  const keyOf = (key: string): Value => (key.startsWith(INTEGER_KEY) ? BigInt(key.slice(1)) : key);
  return new Map(Object.entries(data).map(([key, value]) => [keyOf(key), valueOf(value)]));
}
