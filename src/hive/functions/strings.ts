import { BINARY, BOOLEAN, INT, STRING } from '../types/type.ts';
import { isLike } from '../values/compare.ts';
import { convert } from '../values/convert.ts';
import { cast, mapList, share, when } from '../values/sql.ts';
import { numberValue, textValue, type Value } from '../values/value.ts';
import {
  any,
  bigint,
  inRuntime,
  int,
  result,
  simple,
  text,
  typed,
  type Functions,
  type HiveFunction,
  type Parameter,
} from './define.ts';

/** `concat` writes a boolean in lower case, though a cast writes it in capitals. */
const joinable: Parameter = (argument) =>
  argument.type.kind === 'boolean' ? { sql: cast(argument.sql, 'varchar'), type: STRING } : convert(argument, STRING);

const concat = typed({ required: [any], rest: any }, (context, ...args): Value => {
  const [first] = args;
  if (first && args.every(({ type }) => type.kind === 'binary' || type.kind === 'array')) {
    return { sql: `(${args.map((argument) => convert(argument, first.type).sql).join(' || ')})`, type: first.type };
  }
  const parts = args.map((argument) => joinable(argument, context));
  if (parts.every(({ constant }) => typeof constant === 'string'))
    return textValue(parts.map(({ constant }) => constant).join(''));
  return { sql: `(${parts.map(({ sql }) => sql).join(' || ')})`, type: STRING };
});

/** A NULL argument is skipped, but a NULL inside an array is written as `null`. */
const concatWs = typed({ required: [text, any], rest: any }, (context, separator, ...args) => {
  const parts = args.map((argument) => {
    if (argument.type.kind !== 'array') return joinable(argument, context).sql;
    const { element } = argument.type;
    const texts = mapList(
      argument.sql,
      (item) => `coalesce(${convert({ sql: item, type: element }, STRING).sql}, 'null')`,
    );
    return share([texts, separator.sql], (list, between) => joined(list, between, separator));
  });
  return { sql: `concat_ws(${separator.sql}, ${parts.join(', ')})`, type: STRING };
});

/** DuckDB joins a list only by a constant. */
function joined(list: string, between: string, { constant }: Value): string {
  if (typeof constant === 'string') return `array_to_string(${list}, ${between})`;
  return `substr(array_to_string(${mapList(list, (item) => `${between} || ${item}`)}, ''), length(${between}) + 1)`;
}

/** Position 0 is position 1, and a position before the start gives nothing. */
const substr = typed({ required: [any, int], optional: [int] }, (_, whole, from, ...length): Value => {
  const isBinary = whole.type.kind === 'binary';
  const source = isBinary ? whole : convert(whole, STRING);
  const isPlain = !isBinary && [from, ...length].every(({ constant }) => constant && Number(constant) >= 0);
  if (isPlain) {
    const start = Math.max(Number(from.constant), 1);
    const count = length[0] && Number(length[0].constant);
    if (typeof source.constant !== 'string')
      return { sql: `substr(${source.sql}, ${start}${count === undefined ? '' : `, ${count}`})`, type: STRING };
    return textValue(
      Array.from(source.constant)
        .slice(start - 1)
        .slice(0, count)
        .join(''),
    );
  }
  return result(source.type, [source, from, length[0] ?? numberValue('2147483647', INT)], (s, position, count) => {
    const size = isBinary ? `octet_length(${s})` : `length(${s})`;
    const start = when(
      `${position} >= 0`,
      `greatest(${position}, 1)`,
      `${position} >= -${size}`,
      `${size} + ${position} + 1`,
      `${position} < 0`,
      `${size} + 1`,
    );
    const taken = `if(${count} < 0, 0, ${count})`;
    return isBinary ? `${s}[${start} : ${start} + ${taken} - 1]` : `substr(${s}, ${start}, ${taken})`;
  });
});

/** DuckDB's own trims spaces beyond ASCII too, and is slow when told not to. */
function trimming(name: string): HiveFunction {
  return simple({ required: [text], optional: [text] }, STRING, (s, characters?: string) =>
    characters
      ? `${name}(${s}, ${characters})`
      : when(`strlen(${s}) = length(${s})`, `${name}(${s})`, `${name}(${s}, ' ')`),
  );
}

function padding(name: string): HiveFunction {
  return typed({ required: [text, int], optional: [text] }, (_, s, length, pad = textValue(' ')) =>
    result(STRING, [s, length, pad], (x, n, p) => `${name}(${x}, ${n}, nullif(${p}, ''))`),
  );
}

/** The result has the length of a varchar or a char, but no padding. */
function casing(sql: (s: string) => string): HiveFunction {
  return typed([any], (_, s) =>
    result('length' in s.type ? { ...s.type, kind: 'varchar' } : STRING, [convert(s, STRING)], sql),
  );
}

const upper = casing((s) => `upper(replace(${s}, 'ß', 'SS'))`);
const lowered = (s: string): string =>
  `lower(${when(`strlen(${s}) = length(${s})`, s, String.raw`regexp_replace(replace(${s}, 'İ', 'i̇'), '(\pL)Σ(\PL|$)', '\1ς\2', 'g')`)})`;
const lower = casing(lowered);

const length = typed([any], (_, s) =>
  s.type.kind === 'binary'
    ? result(INT, [s], (b) => `octet_length(${b})`)
    : result(INT, [convert(s, STRING)], (x) => `length(${x})`),
);

const locate = typed({ required: [text, text], optional: [int] }, (_, sought, s, from) => {
  if (!from) return result(INT, [s, sought], (x, part) => `instr(${x}, ${part})`);
  return result(INT, [s, sought, from], (x, part, start) =>
    when(
      `${x} is null or ${part} is null`,
      'null',
      `coalesce(${start} < 1 or ${start} > strlen(${x}) + 1, true)`,
      '0',
      `${part} = ''`,
      '1',
      `coalesce(nullif(instr(substr(${x}, ${start}), ${part}), 0) + ${start} - 1, 0)`,
    ),
  );
});

const substringIndex = typed([text, text, int], (_, s, delimiter, count) =>
  result(STRING, [s, delimiter, count], (x, between, n) => {
    const parts = `string_split(${x}, ${between})`;
    const kept = when(`${n} > 0`, `${parts}[:${n}]`, `${n} < 0`, `${parts}[greatest(${n}, -len(${parts})):]`);
    return when(
      `${x} = '' or ${x} is not null and (${between} = '' or ${between} is not null and ${n} = 0)`,
      "''",
      joined(kept, between, delimiter),
    );
  }),
);

/** Only a value of the same type can be found. */
const field = typed({ required: [any, any], rest: any }, (_, sought, ...candidates) =>
  result(INT, [sought, ...candidates], (x, ...others) =>
    when(
      ...others.flatMap((other, at) => [
        candidates[at]?.type.kind === sought.type.kind ? `${x} = ${other}` : 'false',
        String(at + 1),
      ]),
      '0',
    ),
  ),
);

const reverse = typed([any], (_, s) =>
  s.type.kind === 'array'
    ? result(s.type, [s], (list) => when(`${list} is not null`, `list_reverse(${list})`))
    : // DuckDB keeps a letter and its accents together, and Java does not.
      result(
        STRING,
        [convert(s, STRING)],
        (x) => `array_to_string(list_reverse(string_split(${x}, '')), '') || left(${x}, 0)`,
      ),
);

const SPACE = String.raw`\t-\r\x1c- \x{1680}\x{2000}-\x{2006}\x{2008}-\x{200a}\x{2028}\x{2029}\x{205f}\x{3000}`;

export const STRING_FUNCTIONS: Functions = {
  ascii: simple([text], INT, (s) => when(`${s} = ''`, '0', `xor(('0x' || hex(left(${s}, 1))[:2])::int, 128) - 128`)),
  char_length: length,
  character_length: length,
  chr: simple([bigint], STRING, (n) => when(`${n} < 0`, "''", `chr((${n} % 256)::int)`)),
  concat,
  concat_ws: concatWs,
  contains: simple([text, text], BOOLEAN, (s, part) => `contains(${s}, ${part})`),
  elt: simple({ required: [int, text], rest: text }, STRING, (n, ...options) =>
    when(`${n} > 0`, `[${options.join(', ')}][${n}]`),
  ),
  endswith: simple([text, text], BOOLEAN, (s, end) => `suffix(${s}, ${end})`),
  field,
  find_in_set: simple([text, text], INT, (s, set) =>
    when(`${s} || ${set} is not null`, `coalesce(list_position(string_split(${set}, ','), ${s}), 0)`),
  ),
  initcap: simple([text], STRING, (s) => {
    const words = `regexp_extract_all(${lowered(s)}, '[${SPACE}]|[^${SPACE}]+')`;
    return `array_to_string(${mapList(words, (word) => `if(${word}[1] = 'ß', 'ß', upper(${word}[1])) || ${word}[2:]`)}, '')`;
  }),
  instr: simple([text, text], INT, (s, part) => `instr(${s}, ${part})`),
  lcase: lower,
  left: simple([text, int], STRING, (s, n) => `left(${s}, if(${n} < 0, 0, ${n}))`),
  length,
  levenshtein: simple([text, text], INT, (a, b) => {
    // DuckDB counts bytes, so each different character is first replaced by one byte.
    const narrow = (s: string, alphabet: string): string =>
      `array_to_string(${mapList(`string_split(${s}, '')`, (c) => `if(${c} = '', '', chr(list_position(${alphabet}, ${c}) % 128))`)}, '')`;
    const wide = share(
      [`list_distinct(string_split(${a} || ${b}, ''))`],
      (alphabet) => `levenshtein(${narrow(a, alphabet)}, ${narrow(b, alphabet)})`,
    );
    return when(`strlen(${a} || ${b}) = length(${a} || ${b})`, `levenshtein(${a}, ${b})`, wide);
  }),
  like: typed([text, text], (_, s, pattern) => isLike(s, pattern)),
  locate,
  lower,
  lpad: padding('lpad'),
  ltrim: trimming('ltrim'),
  octet_length: typed([any], (_, s) =>
    result(INT, [s.type.kind === 'binary' ? s : convert(convert(s, STRING), BINARY)], (b) => `octet_length(${b})`),
  ),
  position: locate,
  repeat: simple([text, int], STRING, (s, n) => `repeat(${s}, ${n})`),
  replace: simple({ required: [text, text], optional: [text] }, STRING, (s, old, fresh = "''") =>
    when(
      `${old} = ''`,
      `${fresh} || array_to_string(${mapList(`regexp_extract_all(${s}, '(?s).')`, (c) => `${c} || ${fresh}`)}, '')`,
      `replace(${s}, ${old}, ${fresh})`,
    ),
  ),
  reverse,
  right: simple([text, int], STRING, (s, n) => `right(${s}, if(${n} < 0, 0, ${n}))`),
  rpad: padding('rpad'),
  rtrim: trimming('rtrim'),
  soundex: typed([text], (_, s) => inRuntime('soundex', [s])),
  space: simple([int], STRING, (n) => `repeat(' ', ${n})`),
  startswith: simple([text, text], BOOLEAN, (s, start) => `prefix(${s}, ${start})`),
  substr,
  substring: substr,
  substring_index: substringIndex,
  translate: simple([text, text, text], STRING, (s, from, to) => `translate(${s}, ${from}, ${to})`),
  trim: trimming('trim'),
  ucase: upper,
  upper,
};
