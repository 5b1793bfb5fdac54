/**
 * The table of Hive's functions, a file for each subject. To add one, add a row to the file that fits: `simple` takes
 * the parameters, which convert each argument as Hive does, the result's type, and the DuckDB SQL. Use `typed` if the
 * type or the SQL depends on the arguments. Then add a form to test/hive/generator.ts, to compare it with real Hive.
 */
import { AGGREGATES } from './aggregates.ts';
import { COLLECTION_FUNCTIONS } from './collections.ts';
import { DATE_FUNCTIONS } from './dates.ts';
import type { HiveFunction } from './define.ts';
import { ENCODING_FUNCTIONS } from './encodings.ts';
import { FORMAT_FUNCTIONS } from './formats.ts';
import { GENERAL_FUNCTIONS } from './general.ts';
import { GENERATORS } from './generators.ts';
import { JSON_FUNCTIONS } from './json.ts';
import { MATH_FUNCTIONS } from './math.ts';
import { REGEX_FUNCTIONS } from './regexes.ts';
import { STRING_FUNCTIONS } from './strings.ts';
import { URL_FUNCTIONS } from './urls.ts';
import { WINDOW_FUNCTIONS } from './windows.ts';
import { XML_FUNCTIONS } from './xml.ts';

export const scalarFunctions: ReadonlyMap<string, HiveFunction> = new Map(
  [
    COLLECTION_FUNCTIONS,
    DATE_FUNCTIONS,
    ENCODING_FUNCTIONS,
    FORMAT_FUNCTIONS,
    GENERAL_FUNCTIONS,
    JSON_FUNCTIONS,
    MATH_FUNCTIONS,
    REGEX_FUNCTIONS,
    STRING_FUNCTIONS,
    URL_FUNCTIONS,
    XML_FUNCTIONS,
  ].flatMap((functions) => Object.entries(functions)),
);
export const aggregates = new Map(Object.entries(AGGREGATES));
export const windowFunctions = new Map(Object.entries(WINDOW_FUNCTIONS));
export const generators = new Map(Object.entries(GENERATORS));

export function functionNames(): string[] {
  return [scalarFunctions, aggregates, windowFunctions, generators].flatMap((table) => [...table.keys()]).sort();
}
