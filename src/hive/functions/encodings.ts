// Hashes, and text as bytes or digits.
import { refuse } from '../refusal.ts';
import { BIGINT, BINARY, INT, isInteger, STRING, typeName } from '../types/type.ts';
import { convert, wrapped } from '../values/convert.ts';
import { cast, lambda, mapList, share, when } from '../values/sql.ts';
import { nullOf, type Value } from '../values/value.ts';
import { fieldOf } from './collections.ts';
import {
  any,
  bigint,
  bytes,
  constantOf,
  inRuntime,
  int,
  simple,
  text,
  typed,
  type Functions,
  type HiveFunction,
  type Parameter,
} from './define.ts';

/** DuckDB hashes a string's bytes without being told to. */
const hashable: Parameter = (argument, context) =>
  argument.type.kind === 'binary' ? argument : text(argument, context);

function byteList(sql: string): string {
  return mapList(`regexp_extract_all(hex(${sql}), '..')`, (pair) => `('0x' || ${pair})::bigint`);
}

const LOW_BITS = 4294967295;

function combined(hashes: string, first: number): string {
  return `list_reduce(${hashes}, ${lambda((sum, next) => `(${sum} * 31 + ${next}) & ${LOW_BITS}`)}, ${first}::bigint)`;
}

/** Java's hash code as Hive computes it, as a bigint of which only the low 32 bits count. */
function hashCode(value: Value): string {
  const { sql, type } = value;
  const folded = (long: string): string => share([long], (n) => `xor(${n}, ${n} >> 32) & ${LOW_BITS}`);
  const ofBytes = (first: number): string =>
    combined(
      mapList(byteList(sql), (byte) => `xor(${byte}, 128) - 128`),
      first,
    );
  const code = (): string => {
    switch (type.kind) {
      case 'bigint':
        return folded(sql);
      case 'double':
        return folded(`${sql}::bit::bigint`);
      case 'float':
        return `${sql}::bit::int`;
      case 'string':
      case 'void':
        return ofBytes(0);
      case 'char':
      case 'varchar':
      case 'binary':
        return ofBytes(1);
      case 'date':
        return `${sql} - date '1970-01-01'`;
      case 'array':
        return combined(
          mapList(sql, (element) => hashCode({ sql: element, type: type.element })),
          0,
        );
      case 'map': {
        const entry = (pair: string): string =>
          `xor(${hashCode({ sql: `${pair}.key`, type: type.key })}, ${hashCode({ sql: `${pair}.value`, type: type.value })})`;
        return `list_sum(${mapList(`map_entries(${sql})`, entry)})`;
      }
      case 'struct':
        return share([sql], (struct) => hashOf(type.fields.map(({ name }) => fieldOf({ sql: struct, type }, name))));
      default:
        if (isInteger(type) || type.kind === 'boolean') return sql;
        return refuse(`wh can't hash ${typeName(type)} as Hive does.`, 'Hash it as a string.');
    }
  };
  return `coalesce(${cast(code(), 'bigint')}, 0)`;
}

function hashOf(values: readonly Value[]): string {
  return values.map(hashCode).reduce((sum, next) => `((${sum} * 31 + ${next}) & ${LOW_BITS})`);
}

const CRC_TABLE = Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc >>> 0;
});

const sha2 = typed([hashable, int], (context, value, length): Value => {
  const bits = constantOf(length, 'The number of bits', context) ?? '';
  if (bits === '256' || bits === '0') return { sql: `sha256(${value.sql})`, type: STRING };
  return ['224', '384', '512'].includes(bits) ? inRuntime('sha2', [bytes(value, context), length]) : nullOf(STRING);
});

function charset(name: 'encode' | 'decode', type: typeof STRING, value: Parameter): HiveFunction {
  return typed([value, text], (_, given, set) =>
    /^utf-?8$/i.test(set.constant ?? '') ? convert(given, type) : inRuntime(name, [given, set], type),
  );
}

/** Hive skips what isn't base 64, stops at the padding, and takes the alphabet for URLs too. */
export function fromBase64(s: string): string {
  return share(
    [`regexp_replace(translate(split_part(${s}, '=', 1), '-_', '+/'), '[^A-Za-z0-9+/]', '', 'g')`],
    (digits) => {
      const rest = `length(${digits}) % 4`;
      // The bits that are left over at the end must be 0 for DuckDB, so a whole group is decoded and cut back.
      const bytes = `from_base64(${digits} || repeat('A', (4 - ${rest}) % 4))[:length(${digits}) * 3 // 4]`;
      return when(`${s} is not null`, bytes);
    },
  );
}

const sha1 = simple([hashable], STRING, (s) => `sha1(${s})`);

/** Hive reads each two characters as a number, which may have a sign. */
function signedHex(digits: string): string {
  return share([`(repeat('0', length(${digits}) % 2) || ${digits})`], (even) => {
    const bytes = mapList(`regexp_extract_all(${even}, '..')`, (pair) =>
      when(
        `prefix(${pair}, '-')`,
        `printf('%02x', (256 - ('0x' || ${pair}[2])::int) % 256)`,
        `replace(${pair}, '+', '0')`,
      ),
    );
    return when(
      `regexp_full_match(${even}, '(?:[-+[:xdigit:]][[:xdigit:]])*')`,
      `unhex(array_to_string(${bytes}, ''))`,
    );
  });
}

export const ENCODING_FUNCTIONS: Functions = {
  aes_decrypt: typed([bytes, bytes], (_, ...args) => inRuntime('aes_decrypt', args, BINARY)),
  aes_encrypt: typed([bytes, bytes], (_, ...args) => inRuntime('aes_encrypt', args, BINARY)),
  base64: simple([bytes], STRING, (b) => `to_base64(${b})`),
  bin: simple([bigint], STRING, (n) => `bin(${n})`),
  crc32: simple([hashable], BIGINT, (s) => {
    const step = lambda((crc, byte) => `xor([${CRC_TABLE.join(',')}][(xor(${crc}, ${byte}) & 255) + 1], ${crc} >> 8)`);
    return `xor(list_reduce(${byteList(s)}, ${step}, ${LOW_BITS}), ${LOW_BITS})`;
  }),
  decode: charset('decode', STRING, bytes),
  encode: charset('encode', BINARY, text),
  hash: typed({ required: [any], rest: any }, (_, ...values) => ({ sql: wrapped(hashOf(values), 'int'), type: INT })),
  hex: typed([any], (context, value) => ({
    sql: `hex(${(isInteger(value.type) ? bigint : hashable)(value, context).sql})`,
    type: STRING,
  })),
  md5: simple([hashable], STRING, (s) => `md5(${s})`),
  sha: sha1,
  sha1,
  sha2,
  unbase64: simple([text], BINARY, fromBase64),
  unhex: simple([text], BINARY, (s) => when(`not (${s} glob '*[!0-9a-fA-F]*')`, `unhex(${s})`, signedHex(s))),
};
