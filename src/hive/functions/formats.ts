// Numbers as text for people, and Hive's masks.
import { refuse } from '../refusal.ts';
import { INTEGER_BITS, isFloating, isInteger, isText, STRING, typeName } from '../types/type.ts';
import { convert } from '../values/convert.ts';
import { paddedDecimalText } from '../values/number-text.ts';
import { paddedText } from '../values/print.ts';
import { cast, failure, quoteText, share, when } from '../values/sql.ts';
import { nullOf, textValue, type Value } from '../values/value.ts';
import {
  any,
  constantOf,
  inRuntime,
  int,
  number,
  result,
  text,
  typed,
  type Functions,
  type HiveFunction,
} from './define.ts';
import { round } from './math.ts';

/** Rounds half to even, a double by its binary value. */
const formatNumber = typed([number, any], (context, value, format): Value => {
  if (isText(format.type))
    return inRuntime('format_number', [value, format, textValue(String(isFloating(value.type)))]);
  const written = constantOf(int(format, context), 'The number of decimals', context);
  const places = Number(written);
  if (written === null) return nullOf(STRING);
  if (places < 0) refuse('format_number takes no negative number of decimals.');
  return result(STRING, [value], (x) => {
    if (isFloating(value.type)) {
      const shortest = `regexp_replace(try_cast(${x}::double::varchar as decimal(38,0))::varchar, '$', '${places > 0 ? '.' : ''}${'0'.repeat(places)}')`;
      const beyond = failure('format_number takes finite numbers below 1e38.', cast(x, 'varchar'), 'varchar');
      return when(
        `abs(${x}) < 1e16`,
        `format('{:,.${places}f}', ${x}::double)`,
        `abs(${x}) < 1e38`,
        grouped(shortest),
        beyond,
      );
    }
    const { sql, type } = round(
      { sql: x, type: value.type },
      Math.min(places, value.type.kind === 'decimal' ? value.type.scale : 0),
      'half even',
    );
    const scale = type.kind === 'decimal' ? type.scale : 0;
    const digits = type.kind === 'decimal' ? paddedDecimalText(sql, type) : cast(sql, 'varchar');
    const zeros = `${scale === 0 && places > 0 ? '.' : ''}${'0'.repeat(places - scale)}`;
    return grouped(`(if(${x} < 0, '-', '') || ltrim(${digits}, '-') || '${zeros}')`);
  });
});

function grouped(digits: string): string {
  return share([digits], (plain) => {
    const whole = String.raw`regexp_extract(${plain}, '\d+')`;
    return String.raw`regexp_replace(${plain}, '\d+', ltrim(reverse(regexp_replace(reverse(${whole}), '...', '\0,', 'g')), ','))`;
  });
}

const printf = typed({ required: [text], rest: any }, (_, format, ...values) => {
  const tagged = values.map((value): Value => {
    const bits = isInteger(value.type) ? INTEGER_BITS[value.type.kind] : 0;
    const source = value.type.kind === 'decimal' ? convert(value, { kind: 'double' }) : value;
    const shown = paddedText(source);
    return { sql: `coalesce('${bits}:' || ${shown}, '${bits}')`, type: STRING };
  });
  return inRuntime('printf', [format, ...tagged]);
});

/** The part of a text, as a start and an end, that a mask hides, given how many characters it is told. */
type Span = (length: string, count: number) => readonly [from: string, to: string];

function mask(span: Span | undefined): HiveFunction {
  return typed({ required: [any], rest: any }, (context, value, ...rest) => {
    if (!isText(value.type) && !isInteger(value.type))
      refuse(`wh can't mask ${typeName(value.type)}.`, 'Cast it to a string.');
    const options = rest.map((option) => constantOf(option, 'Each option', context));
    const count = Math.max(Number((span && options.shift()) ?? 4), 0);
    const [capital = 'X', small = 'x', digit = 'n', other = '-1', numeral = '1'] = options.map(
      (option) => option || undefined,
    );
    const isNumeric = isInteger(value.type);
    const classes = isNumeric
      ? [[String.raw`\d`, /^\d$/.test(numeral) ? numeral : '1']]
      : [
          [String.raw`\p{Lu}`, capital],
          [String.raw`\p{Ll}`, small],
          [String.raw`\p{Nd}`, digit],
          ['(?s).', other],
        ];
    const hidden = (character: string): string =>
      when(
        ...classes.flatMap(([pattern, by = '']) => [
          `regexp_matches(${character}, '${pattern}')`,
          by === '-1' ? character : quoteText(by.charAt(0)),
        ]),
        character,
      );
    const masked = result(STRING, [{ sql: paddedText(value), type: STRING }], (whole) =>
      share([isNumeric ? `ltrim(${whole}, '-')` : whole], (s) => {
        const [from, to] = span?.(`length(${s})`, count) ?? ['1', `length(${s})`];
        const characters = `list_transform(string_split(${s}, ''), lambda _c, _i: if(_i between ${from} and ${to}, ${hidden('_c')}, _c))`;
        return `${isNumeric ? `regexp_extract(${whole}, '^-') || ` : ''}array_to_string(${characters}, '')`;
      }),
    );
    return isNumeric ? convert(masked, value.type) : masked;
  });
}

export const FORMAT_FUNCTIONS: Functions = {
  format_number: formatNumber,
  format_string: printf,
  mask: mask(undefined),
  mask_first_n: mask((_, count) => ['1', `${count}`]),
  mask_hash: typed([any], (_, value) =>
    isText(value.type) ? { sql: `md5(${paddedText(value)})`, type: STRING } : nullOf(value.type),
  ),
  mask_last_n: mask((length, count) => [`${length} - ${count} + 1`, length]),
  mask_show_first_n: mask((length, count) => [`${count + 1}`, length]),
  mask_show_last_n: mask((length, count) => ['1', `${length} - ${count}`]),
  printf,
};
