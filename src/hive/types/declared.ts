import type { TypeName } from '../../sql/index.ts';
import { refuse } from '../refusal.ts';
import {
  arrayOf,
  BIGINT,
  BINARY,
  BOOLEAN,
  DATE,
  decimal,
  DOUBLE,
  FLOAT,
  INT,
  isNested,
  mapOf,
  MAX_PRECISION,
  SMALLINT,
  STRING,
  TIMESTAMP,
  TINYINT,
  type HiveType,
} from './type.ts';

const PLAIN = new Map<string, HiveType>(
  Object.entries({
    boolean: BOOLEAN,
    tinyint: TINYINT,
    byte: TINYINT,
    smallint: SMALLINT,
    short: SMALLINT,
    int: INT,
    integer: INT,
    bigint: BIGINT,
    long: BIGINT,
    float: FLOAT,
    real: FLOAT,
    double: DOUBLE,
    'double precision': DOUBLE,
    string: STRING,
    binary: BINARY,
    date: DATE,
    timestamp: TIMESTAMP,
    timestamp_ntz: TIMESTAMP,
  }),
);

/** A type as HiveQL writes it, in a cast or a table's definition. */
export function declaredType(written: TypeName): HiveType {
  const { name, members } = written;
  const [size, scale = 0] = written.modifiers.map(Number);
  const [first, second] = members;
  const plain = PLAIN.get(name);
  if (plain && size === undefined) return plain;
  if (name === 'decimal' || name === 'numeric' || name === 'dec') {
    const precision = size ?? 10;
    if (precision >= 1 && precision <= MAX_PRECISION && scale >= 0 && scale <= precision)
      return decimal(precision, scale);
    refuse('A decimal has from 1 to 38 digits, and no more than that after the point.', undefined, written);
  }
  if (name === 'char' || name === 'varchar') {
    if (size !== undefined && size >= 1) return { kind: name, length: size };
    refuse(`The type ${name} needs a length.`, `Write ${name}(100), or string.`, written);
  }
  if (name === 'array' && first && !second) return arrayOf(declaredType(first));
  if (name === 'map' && first && second && members.length === 2 && !isNested(declaredType(first))) {
    return mapOf(declaredType(first), declaredType(second));
  }
  if (name === 'struct' && first) {
    const fields = members.map((member) => ({
      name: member.label?.text.toLowerCase() ?? '',
      type: declaredType(member),
    }));
    return { kind: 'struct', fields };
  }
  if (name === 'uniontype') refuse('wh has no uniontype.', 'Use a struct with a field for each alternative.', written);
  return refuse(`Hive has no type ${name}${size === undefined ? '' : ' with a size'}.`, undefined, written);
}
