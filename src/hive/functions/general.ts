// Choices between values, casts by name, and facts about the session.
import { userInfo } from 'node:os';
import { refuse } from '../refusal.ts';
import { commonType, comparisonType } from '../types/common.ts';
import * as types from '../types/type.ts';
import { BOOLEAN, STRING, VOID } from '../types/type.ts';
import { asCondition, compare } from '../values/compare.ts';
import { convert } from '../values/convert.ts';
import { paddedText } from '../values/print.ts';
import { failure, when } from '../values/sql.ts';
import { condition, filterOf, NULL, textValue, type Value } from '../values/value.ts';
import { any, constantOf, result, simple, text, typed, type Functions, type HiveFunction } from './define.ts';

/** Conditions and their results in turn, and then perhaps the result for all other rows. */
export function choose(parts: readonly Value[]): Value {
  const isResult = (at: number): boolean => at % 2 === 1 || at === parts.length - 1;
  const type = commonType(parts.filter((_, at) => isResult(at)).map((part) => part.type));
  if (type.kind === 'void') return NULL;
  return {
    sql: when(...parts.map((part, at) => (isResult(at) ? convert(part, type).sql : filterOf(asCondition(part))))),
    type,
  };
}

const coalesce = typed({ required: [any], rest: any }, (_, ...values): Value => {
  const type = commonType(values.map((value) => value.type));
  return type.kind === 'void'
    ? NULL
    : { sql: `coalesce(${values.map((value) => convert(value, type).sql).join(', ')})`, type };
});

/** NULL if any argument is. */
function extreme(name: string): HiveFunction {
  return typed({ required: [any, any], rest: any }, ({ timeZone }, ...values) => {
    const type = values.map((value) => value.type).reduce(comparisonType);
    const converted = values.map((value) => convert(value, type, timeZone));
    return result(type, converted, (...all) =>
      when(all.map((one) => `${one} is not null`).join(' and '), `${name}(${all.join(', ')})`),
    );
  });
}

/** The Java methods that scripts call most through `reflect`. */
const JAVA_METHODS: Readonly<Record<string, (...args: string[]) => string>> = {
  'java.net.URLDecoder.decode': (s) => `url_decode(replace(${s}, '+', ' '))`,
  'java.net.URLEncoder.encode': (s) =>
    `replace(replace(replace(url_encode(${s}), '%20', '+'), '%2A', '*'), '~', '%7E')`,
  'java.lang.Math.max': (a, b) => `greatest(${a}::bigint, ${b}::bigint)::varchar`,
  'java.lang.Math.min': (a, b) => `least(${a}::bigint, ${b}::bigint)::varchar`,
  'java.lang.String.valueOf': (s) => s,
  'java.util.UUID.randomUUID': () => 'uuid()::varchar',
  'org.apache.commons.codec.digest.DigestUtils.md5Hex': (s) => `md5(${s})`,
  'org.apache.commons.codec.digest.DigestUtils.sha256Hex': (s) => `sha256(${s})`,
};

const reflect = typed({ required: [text, text], rest: any }, (context, owner, method, ...args) => {
  const name = `${constantOf(owner, 'The class', context)}.${constantOf(method, 'The method', context)}`;
  const call =
    name.includes('Math') && !args.every(({ type }) => types.isInteger(type)) ? undefined : JAVA_METHODS[name];
  if (
    !call ||
    args.length < call.length ||
    args.slice(call.length).some(({ constant }) => !/^utf-?8$/i.test(constant ?? ''))
  ) {
    refuse(`wh can't call the Java method ${name}.`, 'Write it in SQL.');
  }
  return result(
    STRING,
    args.map((argument) => ({ sql: paddedText(argument), type: STRING })),
    call,
  );
});

const CAST_TYPES = [
  types.BOOLEAN,
  types.TINYINT,
  types.SMALLINT,
  types.INT,
  types.BIGINT,
  types.FLOAT,
  types.DOUBLE,
  STRING,
  types.BINARY,
  types.DATE,
  types.TIMESTAMP,
];
const currentUser = typed([], () => textValue(userInfo().username));

export const GENERAL_FUNCTIONS: Functions = {
  ...Object.fromEntries(
    CAST_TYPES.map((type) => [type.kind, typed([any], ({ timeZone }, value) => convert(value, type, timeZone))]),
  ),
  assert_true: typed([asCondition], (_, test) => ({
    sql: when(`not coalesce(${test.sql}, false)`, failure('assert_true failed.', "'false'", 'varchar')),
    type: STRING,
  })),
  coalesce,
  current_database: typed([], ({ database }) => textValue(database)),
  current_user: currentUser,
  greatest: extreme('greatest'),
  if: typed([any, any, any], (_, ...parts) => choose(parts)),
  ifnull: { ...coalesce, fewest: 2, most: 2 },
  isnotnull: simple([any], BOOLEAN, (x) => `${x} is not null`),
  isnull: simple([any], BOOLEAN, (x) => `${x} is null`),
  java_method: reflect,
  least: extreme('least'),
  logged_in_user: currentUser,
  nullif: typed([any, any], ({ timeZone }, a, b) => {
    const type = commonType([a.type, b.type]);
    const same = (x: string, y: string): Value =>
      compare('=', convert({ sql: x, type: a.type }, type), convert({ sql: y, type: b.type }, type), timeZone);
    return a.type === VOID ? NULL : result(a.type, [a, b], (x, y) => when(same(x, y).sql, 'null', x));
  }),
  nvl: { ...coalesce, fewest: 2 },
  nvl2: typed([any, any, any], (_, test, present, absent) =>
    choose([condition(`${test.sql} is not null`), present, absent]),
  ),
  reflect,
  uuid: simple([], STRING, () => 'uuid()::varchar'),
  version: typed([], () => textValue('2.3.9 rwh')),
};
