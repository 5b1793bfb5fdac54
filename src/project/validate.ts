import * as z from 'zod';
import type { Diagnostic, Problems } from '../diagnostics/diagnostic.ts';
import type { Location, SourceFile } from '../diagnostics/location.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import { isData, type Data } from './data.ts';
import { locatePlace, type KeyPath, type Place } from './place.ts';
import { settings } from './schema/settings.ts';
import { parseYaml } from './yaml.ts';

/** How faults in settings are reported. */
export interface Checking {
  readonly problems: Problems;
  /** What an unknown setting gives. With `warning`, only one that looks like a slip is mentioned. */
  readonly unknown: 'error' | 'warning' | 'ignore';
  /** Whether every unknown setting gets its warning, as those of a connection must. */
  readonly namesAllUnknown?: boolean;
}

export type Locator = (path: KeyPath) => Location;

export function locator(place: Place): Locator {
  return (path) => locatePlace(place, ...path);
}

/** The mapping that a YAML file holds. Undefined once a fault is noted. */
export function readMapping(file: SourceFile, { problems, unknown }: Checking): Data | undefined {
  const mention = (diagnostic: Diagnostic): void => {
    if (unknown === 'warning') problems.add({ ...diagnostic, severity: 'warning' });
  };
  const onDuplicateKey = unknown === 'error' ? undefined : mention;
  const data = problems.attempt(() => parseYaml(file, { onDuplicateKey }) ?? {});
  if (data === undefined || isData(data)) return data;
  const message = `${file.path} must hold "key: value" settings, not ${describeValue(data)}`;
  problems.add({ code: 'invalid-setting', message, location: locatePlace({ file, path: [] }) });
  return undefined;
}

/**
 * `data` as the schema gives it, less the keys that are unknown or faulty, so that the caller can go on and find the
 * other faults. Undefined if the schema can't do without one of them.
 */
export function validate<T>(schema: z.ZodType<T>, data: unknown, at: Locator, checking: Checking): T | undefined {
  const first = schema.safeParse(data);
  if (first.success) return first.data;

  const { issues, knownKeys } = explain(schema, data);
  const cleaned: unknown = structuredClone(data);
  for (const issue of issues) {
    const path = issue.path.map((key) => (typeof key === 'number' ? key : String(key)));
    if (issue.code !== 'unrecognized_keys') {
      checking.problems.add(describeIssue(issue, path, valueAt(data, path), at(path)));
      const last = path.findLastIndex((key) => typeof key === 'string');
      remove(valueAt(cleaned, path.slice(0, last)), path[last]);
      continue;
    }
    const holder = valueAt(cleaned, path);
    for (const key of issue.keys) {
      reportUnknown(key, knownKeys.get(issue.keys) ?? [], () => at([...path, key]), checking);
      remove(holder, key);
    }
  }
  return schema.safeParse(cleaned).data;
}

function remove(holder: unknown, key: string | number = ''): void {
  if (isData(holder)) Reflect.deleteProperty(holder, key);
}

export function reportUnknown(
  key: string,
  known: readonly string[],
  at: () => Location,
  { problems, unknown, namesAllUnknown }: Checking,
  otherwise = `The settings here are ${known.join(', ')}.`,
): void {
  if (unknown === 'ignore') return;
  const guess = guessAt(key, known);
  const isPassedOver = unknown === 'warning' && guess === undefined;
  if (isPassedOver && !namesAllUnknown) return;
  const message = isPassedOver ? `wh has no setting "${key}", so it has no effect` : `Unknown setting "${key}"`;
  problems.add({ code: 'unknown-setting', message, hint: guess ?? otherwise, location: at(), severity: unknown });
}

function guessAt(key: string, known: readonly string[]): string | undefined {
  if (known.includes('config') && settings().has(key)) return 'Put it under "config:".';
  if (known.includes('meta') && key === 'pii') return 'Put it under "meta:", as in meta: {pii: phone}.';
  if (/^\w+[:：]/.test(key)) return 'Write a plain colon and a space after the name of a setting.';
  if (/^[^(<]*[)>]$/.test(key)) return 'Inside { }, a comma ends a value. Put quotes around it, as in "decimal(10,2)".';
  return didYouMean(key, known);
}

type Issue = z.core.$ZodIssue;

/** Only the error callback sees which object refused a key, and so which keys it knows. */
function explain(schema: z.ZodType, data: unknown): { issues: Issue[]; knownKeys: Map<unknown, string[]> } {
  const knownKeys = new Map<unknown, string[]>();
  const { error } = schema.safeParse(data, {
    error(issue): undefined {
      if (issue.code === 'unrecognized_keys' && issue.inst instanceof z.ZodObject) {
        knownKeys.set(issue.keys, Object.keys(issue.inst.shape));
      }
    },
  });
  return { issues: error?.issues.flatMap(narrow) ?? [], knownKeys };
}

/** Of a union's alternatives, the one that the value has the shape of tells best what is wrong with it. */
function narrow(issue: Issue): Issue[] {
  if (issue.code !== 'invalid_union') return [issue];
  const fitting = issue.errors.find((issues) => issues.every((inner) => inner.path.length > 0 || !isMisfit(inner)));
  return fitting?.flatMap((inner) => narrow({ ...inner, path: [...issue.path, ...inner.path] })) ?? [issue];
}

function isMisfit({ code }: Issue): boolean {
  return code === 'invalid_type' || code === 'invalid_value' || code === 'invalid_union';
}

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping',
  record: 'a mapping',
};

function expectations(issue: Issue): string[] {
  if (issue.code === 'invalid_type') return [TYPE_NAMES[issue.expected] ?? issue.expected];
  if (issue.code === 'invalid_value') return issue.values.map(String);
  if (issue.code === 'invalid_union') return [...new Set(issue.errors.flat().flatMap(expectations))];
  if (issue.code === 'too_small' && issue.origin === 'number') {
    return [`${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`];
  }
  return [];
}

function describeIssue(issue: Issue, path: KeyPath, value: unknown, location: Location): Diagnostic {
  const key = path.findLast((part) => typeof part === 'string');
  const subject = key === undefined ? 'This' : `${typeof path.at(-1) === 'number' ? 'Each item of ' : ''}"${key}"`;
  if (value === undefined) return { code: 'missing-setting', message: `${subject} is missing`, location };
  const expected = expectations(issue);
  const message =
    expected.length > 0
      ? `${subject} must be ${expected.join(expected.length > 2 ? ', ' : ' or ')}, not ${describeValue(value)}`
      : `${subject} is not valid: ${issue.message}`;
  return { code: 'invalid-setting', message, hint: hintFor(issue, value, expected), location };
}

function hintFor(issue: Issue, value: unknown, expected: readonly string[]): string | undefined {
  if (issue.code === 'invalid_value' && typeof value === 'string') return didYouMean(value, expected);
  // `{{ x }}` without quotes is a mapping whose key is a mapping.
  if (isData(value) && '[object Object]' in value) return 'Put quotes around a value that starts with Jinja.';
  const isScalar = typeof value === 'boolean' || typeof value === 'number';
  return isScalar && expected.includes('text') ? 'Put quotes around it.' : undefined;
}

function describeValue(value: unknown): string {
  if (Array.isArray(value)) return 'a list';
  if (isData(value)) return 'a mapping';
  if (value === null) return 'empty';
  return typeof value === 'bigint' ? String(value) : JSON.stringify(value);
}

function valueAt(data: unknown, path: KeyPath): unknown {
  return path.reduce<unknown>(
    (value, key) => (typeof value === 'object' && value !== null ? Reflect.get(value, key) : undefined),
    data,
  );
}
