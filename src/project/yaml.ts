// js-yaml reads the data: it is six times as fast as `yaml`, and like dbt it accepts under-indented lists and
// quoted text. It keeps no positions, which place.ts gets from `yaml` when a diagnostic needs one.
import { load, YAMLException, type LoadOptions, type Schema } from 'js-yaml';
import { WhError, type Diagnostic } from '../diagnostics/diagnostic.ts';
import type { SourceFile } from '../diagnostics/location.ts';
import { isData } from './data.ts';
import { locateInYaml, locatePlace, type KeyPath } from './place.ts';
import { yamlSchema } from './yaml-scalars.ts';

/** The most values that a file may hold once its aliases are expanded. */
const MOST_VALUES = 2_000_000;

interface YamlOptions {
  /** Lets the later of two equal keys win, where otherwise that is an error. */
  readonly onDuplicateKey?: ((diagnostic: Diagnostic) => void) | undefined;
  /** In place of plain data's. */
  readonly schema?: Schema;
}

/** Plain data with typed scalars. Undefined or null for an empty file. */
export function parseYaml(file: SourceFile, { onDuplicateKey, schema = DATA }: YamlOptions = {}): unknown {
  const read = (json: boolean): unknown => {
    const options: LoadOptions & { maxTotalMergeKeys: number } = {
      schema,
      json,
      maxTotalMergeKeys: MOST_VALUES,
    };
    try {
      return load(file.text, options);
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const diagnostic = describe(file, error);
      if (diagnostic.code !== 'duplicate-key' || !onDuplicateKey) throw new WhError(diagnostic);
      onDuplicateKey(diagnostic);
      return read(true);
    }
  };
  const data = read(false);
  if (file.text.includes('&')) measure(data, file, [], new Map());
  return data;
}

function describe(file: SourceFile, error: YAMLException): Diagnostic {
  const position = (error.mark as YAMLException['mark'] | undefined)?.position ?? 0;
  const location = locateInYaml(file, Math.min(position, file.text.trimEnd().length));
  if (error.reason === 'duplicated mapping key') {
    return { code: 'duplicate-key', message: 'This key is written twice', hint: 'Keep one of the two.', location };
  }
  const line = location.excerpt?.at(-1) ?? '';
  let hint = 'Check the indentation, and put quotes around text that holds ": " or " #".';
  if (/[:-]\s+\{[{%]/.test(line)) hint = 'Put quotes around a value that starts with Jinja.';
  if (/^\s*\t/.test(line)) hint = 'Indent with spaces, not tabs.';
  if (/^[\s-]*[\w-]+(?:：|:[\u00A0\u3000])|^ *[\u00A0\u3000]/m.test(location.excerpt?.join('\n') ?? '')) {
    hint = 'A space or colon here only looks like a plain one, as in text copied from a page. Type it again.';
  }
  if (/escape sequence|hexadecimal/.test(error.reason)) hint = 'In double quotes, write \\ twice. In a path, write /.';
  if (error.reason.includes('single document')) hint = 'Remove the "---" between its parts, or make a file of each.';
  if (file.text.startsWith('```')) hint = 'Remove the lines of backticks around the YAML.';
  return { code: 'invalid-yaml', message: `Invalid YAML: ${error.reason}`, hint, location };
}

/** Aliases share their value, so counting what they expand to takes no longer than reading the file. */
function measure(value: unknown, file: SourceFile, path: KeyPath, sizes: Map<object, number>): number {
  if (!Array.isArray(value) && !isData(value)) return 1;
  const known = sizes.get(value);
  if (known !== undefined) return known;
  // An alias of a value from inside that value never ends.
  sizes.set(value, Infinity);
  let size = 1;
  for (const [key, child] of Object.entries(value)) size += measure(child, file, [...path, key], sizes);
  if (size > MOST_VALUES) {
    throw new WhError({
      code: 'yaml-too-large',
      message: `Aliases expand this to more than ${MOST_VALUES.toLocaleString('en-US')} values`,
      hint: 'Look for aliases that are nested in each other.',
      location: locatePlace({ file, path }),
    });
  }
  sizes.set(value, size);
  return size;
}

const DATA = yamlSchema((value) => (Number.isSafeInteger(Number(value)) ? Number(value) : value));
