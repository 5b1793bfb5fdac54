import { isData, omit, type Data } from '../data.ts';
import { locatePlace, type KeyPath } from '../place.ts';
import type { TestProperties } from '../properties.ts';
import { below, type EntryContext } from './entry.ts';

type TestList = readonly (string | Data)[] | null | undefined;

/** Settings that may be written among a test's arguments. */
export const TEST_SETTINGS = [
  'severity',
  'tags',
  'enabled',
  'where',
  'limit',
  'warn_if',
  'error_if',
  'fail_calc',
  'store_failures',
  'store_failures_as',
  'meta',
  'database',
  'schema',
  'alias',
];
const NOT_ARGUMENTS = [...TEST_SETTINGS, 'test_name', 'name', 'description', 'config', 'arguments'];
const NONE: readonly never[] = [];

/** Those under `data_tests:`, or under its older name `tests:`. */
export function testsOf(
  holder: { data_tests?: TestList; tests?: TestList },
  reading: EntryContext,
): readonly TestProperties[] {
  if (holder.data_tests && holder.tests) {
    refuse(
      below(reading, 'tests'),
      '"tests" and "data_tests" are the same setting',
      'Move these tests under "data_tests".',
    );
  }
  const key = holder.data_tests ? 'data_tests' : 'tests';
  return holder[key]?.flatMap((test, index) => readTest(test, below(reading, key, index)) ?? []) ?? NONE;
}

function readTest(test: string | Data, reading: EntryContext): TestProperties | undefined {
  if (typeof test === 'string') return describeTest(test, {}, reading);
  if (typeof test['test_name'] === 'string') return describeTest(test['test_name'], test, reading);
  const [name, ...others] = Object.keys(test);
  if (name === undefined || others.length > 0) {
    const hint =
      name === undefined
        ? undefined
        : `Indent ${others.map((other) => `"${other}"`).join(' and ')} further than "${name}".`;
    return refuse(reading, 'A test must be one name, with its arguments under it', hint);
  }
  const body = test[name] ?? {};
  if (isData(body)) return describeTest(name, body, below(reading, name));
  return refuse(
    reading,
    `The arguments of "${name}" must be a mapping`,
    'Give each argument by its name, as in "values: [a, b]".',
  );
}

function describeTest(fullName: string, body: Data, reading: EntryContext): TestProperties | undefined {
  const { place } = reading;
  const [, namespace, testName] = /^(?:([\p{L}\d_]+)\.)?([\p{L}\d_]+)$/u.exec(fullName) ?? [];
  if (testName === undefined)
    return refuse(
      reading,
      `"${fullName}" isn't the name of a test`,
      'Write a name such as "unique" or "dbt_utils.equality".',
    );
  const config = body['config'] ?? {};
  const nested = body['arguments'] ?? {};
  if (!isData(config)) return refuse(below(reading, 'config'), '"config" must be a mapping');
  if (!isData(nested)) return refuse(below(reading, 'arguments'), '"arguments" must be a mapping');

  // dbt takes a setting for one even under `arguments:`.
  const values: Record<string, unknown> = { ...config };
  for (const setting of TEST_SETTINGS) {
    const value = nested[setting] ?? body[setting];
    if (value === undefined) continue;
    if (setting in config)
      refuse(
        below(reading, 'config', setting),
        `"${setting}" is set twice on this test`,
        'Keep the one under "config".',
      );
    values[setting] = value;
  }
  const holderOf = ([key = '']: KeyPath): KeyPath => (key in config ? ['config'] : key in nested ? ['arguments'] : []);
  return {
    testName,
    namespace,
    name: typeof body['name'] === 'string' ? body['name'] : undefined,
    description: typeof body['description'] === 'string' ? body['description'] : '',
    arguments: Object.assign(omit(body, NOT_ARGUMENTS), omit(nested, TEST_SETTINGS)),
    config: { values, locate: (path) => locatePlace(place, ...holderOf(path), ...path) },
    place,
  };
}

function refuse({ place, checking }: EntryContext, message: string, hint?: string): undefined {
  checking.problems.add({ code: 'invalid-test', message, hint, location: locatePlace(place) });
  return undefined;
}
