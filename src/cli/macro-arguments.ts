import { WhError } from '../diagnostics/diagnostic.ts';
import { isData, type Data } from '../project/data.ts';
import { parseYaml } from '../project/yaml.ts';

/** The mapping given to `--args`. */
export function readArguments(text = ''): Data {
  const data = parseYaml({ path: '--args', text }) ?? {};
  // Without the space, YAML reads `{days:1}` as a key with no value.
  if (isData(data) && !Object.keys(data).some((key) => key.includes(':'))) return data;
  throw new WhError({
    code: 'invalid-args',
    message: '--args must be a YAML mapping.',
    hint: `Write it as --args '{name: value}', with a space after the colon.`,
  });
}
