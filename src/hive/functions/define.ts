// How a row of the function table is written.
import { callRuntime, RUNTIME_FUNCTION, type RuntimeName } from '../java/runtime.ts';
import { refuse } from '../refusal.ts';
import { duckdbType } from '../types/duckdb.ts';
import {
  BIGINT,
  BINARY,
  DOUBLE,
  INT,
  isText,
  isTime,
  STRING,
  TIMESTAMP,
  typeName,
  type HiveType,
} from '../types/type.ts';
import { asNumber } from '../values/arithmetic.ts';
import { convert } from '../values/convert.ts';
import { cast, share } from '../values/sql.ts';
import { dateValue, looseDate, looseTimestamp, timestampValue } from '../values/time.ts';
import { folded, nullOf, textValue, type Value } from '../values/value.ts';

/** What a function may know besides its arguments. */
export interface CallContext {
  /** In lower case. */
  readonly name: string;
  readonly timeZone: string;
  readonly database: string;
  /** SQL for the list of all paths that the statement asks of a JSON text, and this path's place in it, from 1. */
  jsonPaths(text: string, path: string): { readonly paths: string; readonly place: number };
}

/** Converts an argument as Hive does for this parameter, or refuses it. */
export type Parameter = (argument: Value, context: CallContext) => Value;

export interface HiveFunction<Result = Value> {
  readonly fewest: number;
  readonly most: number;
  translate(args: readonly Value[], context: CallContext): Result;
}

export type Functions<Result = Value> = Readonly<Record<string, HiveFunction<Result>>>;

/** `optional` parameters may be left out from the end, and the `rest` may be given any number of times. */
export interface Signature {
  readonly required?: readonly Parameter[];
  readonly optional?: readonly Parameter[];
  readonly rest?: Parameter;
}

/** A function that looks at its arguments' types or constants to decide its own type and SQL. */
export function typed<Result = Value>(
  signature: readonly Parameter[] | Signature,
  translate: (context: CallContext, ...args: Value[]) => Result,
): HiveFunction<Result> {
  const {
    required = [],
    optional = [],
    rest,
  }: Signature = Array.isArray(signature) ? { required: signature } : (signature as Signature);
  const parameters = [...required, ...optional];
  return {
    fewest: required.length,
    most: rest ? Infinity : parameters.length,
    translate: (args, context) =>
      translate(context, ...args.map((argument, index) => (parameters[index] ?? rest ?? any)(argument, context))),
  };
}

/** A function with one result type. `sql` may use an argument many times, and it is still computed once. */
export function simple(
  signature: readonly Parameter[] | Signature,
  type: HiveType,
  sql: (...args: string[]) => string,
): HiveFunction {
  return typed(signature, (_, ...args) => result(type, args, sql));
}

/** A value of `type`, computed from `args`. DuckDB counts and measures in bigints, so an int is always cast. */
export function result(type: HiveType, args: readonly Value[], sql: (...args: string[]) => string): Value {
  const shared = share(
    args.map((argument) => argument.sql),
    sql,
  );
  return { sql: type.kind === 'int' ? cast(shared, 'int') : shared, type };
}

/** A call of wh's own implementation in `java/runtime.ts`. With constants only, it is answered here and now. */
export function inRuntime(name: RuntimeName, args: readonly Value[], type: HiveType = STRING): Value {
  const texts = args.map((argument) =>
    argument.type.kind === 'binary' ? { sql: `hex(${argument.sql})`, type: STRING } : convert(argument, STRING),
  );
  const constants = texts.flatMap(({ constant }: Value) => (typeof constant === 'string' ? [constant] : []));
  const known = constants.length === args.length ? callRuntime(name, constants) : undefined;
  if (known === null) return nullOf(type);
  const text: Value =
    known === undefined
      ? { sql: `${RUNTIME_FUNCTION}('${name}', ${texts.map(({ sql }) => sql).join(', ')})`, type: STRING }
      : textValue(known);
  if (type.kind === 'string') return text;
  if (type.kind === 'binary') return { sql: `unhex(${text.sql})`, type };
  return { sql: cast(type.kind === 'array' ? cast(text.sql, 'json') : text.sql, duckdbType(type)), type };
}

/** The value of an argument that has to be a constant. Null is NULL. */
export function constantOf(argument: Value, what: string, { name }: CallContext): string | null {
  const { constant } = folded(argument);
  return constant === undefined
    ? refuse(`${what} of ${name} must be the same for every row.`, 'Choose between calls with `case` instead.')
    : constant;
}

function wrongType(argument: Value, wanted: string, { name }: CallContext): never {
  return refuse(`${name} takes ${wanted}, but this is ${typeName(argument.type)}.`, 'Cast it.');
}

export const any: Parameter = (argument) => argument;
export const text: Parameter = (argument) => convert(argument, STRING);
export const int: Parameter = (argument, { timeZone }) => convert(argument, INT, timeZone);
export const bigint: Parameter = (argument, { timeZone }) => convert(argument, BIGINT, timeZone);
export const double: Parameter = (argument, { timeZone }) => convert(argument, DOUBLE, timeZone);
/** Any number stays as it is, and a string becomes a double. */
export const number: Parameter = asNumber;
export const bytes: Parameter = (argument, context) =>
  argument.type.kind === 'binary' ? argument : convert(text(argument, context), BINARY);

function timely(argument: Value, context: CallContext): Value {
  const { type } = argument;
  if (type.kind === 'void') return convert(argument, TIMESTAMP);
  return isText(type) || isTime(type) ? argument : wrongType(argument, 'a string, a date or a timestamp', context);
}

/** A string, a date or a timestamp, as it is. */
export const time: Parameter = timely;
export const day: Parameter = (argument, context) => dateValue(looseDate(timely(argument, context)));
export const moment: Parameter = (argument, context) => timestampValue(looseTimestamp(timely(argument, context)));

export function ofKind(...kinds: readonly HiveType['kind'][]): Parameter {
  return (argument, context) =>
    kinds.includes(argument.type.kind) ? argument : wrongType(argument, kinds.join(' or '), context);
}
