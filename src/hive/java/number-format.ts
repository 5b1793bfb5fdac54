// Java's ways of printing a number.
import { refuse } from '../refusal.ts';

/** Rounds decimal digits exactly, which `toFixed` does not. */
function rounded(digits: string, options: Intl.NumberFormatOptions): string {
  return new Intl.NumberFormat('en-US', options).format(digits as Intl.StringNumericLiteral);
}

/** `DecimalFormat`, for the patterns that have one run of `#`, `0`, `,` and `.` with any text around it. */
export function decimalFormat(digits: string, pattern: string): string {
  const [, before = '', whole = '', fraction = '', after = ''] =
    /^([^#0,.;']*)([#,]*[0,]*)(?:\.(0*#*))?([^#0,.;'E]*)$/.exec(pattern) ??
    refuse(`wh can't format a number by the pattern ${pattern}.`, 'Give a number of decimals, or use printf.');
  const text = rounded(digits, {
    style: `${before}${after}`.includes('%') ? 'percent' : 'decimal',
    useGrouping: false,
    roundingMode: 'halfEven',
    minimumFractionDigits: fraction.replaceAll('#', '').length,
    maximumFractionDigits: fraction.length,
  });
  const [, sign = '', units = '', decimals = ''] = /^(-?)(\d*)(\.\d+)?/.exec(text) ?? [];
  const zeros = whole.replaceAll(/[^0]/g, '').length;
  const padded = units === '0' && zeros === 0 && fraction.startsWith('0') ? '' : units.padStart(zeros, '0');
  const group = whole.includes(',') ? whole.length - whole.lastIndexOf(',') - 1 : 0;
  return `${sign}${before}${group ? padded.replaceAll(new RegExp(`\\B(?=(?:\\d{${group}})+$)`, 'g'), ',') : padded}${decimals}${after}`;
}

/** One argument of `printf`: its value as Hive prints it, and the bits of an integer's type, or 0. */
export interface FormatArgument {
  readonly text: string | null;
  readonly bits: number;
}

const FORMAT_SPECIFIER = /%(?:(\d+)\$)?([-#+ 0,(]*)(\d+)?(?:\.(\d+))?([a-zA-Z%])/g;

/** `String.format`. */
export function javaFormat(format: string, args: readonly FormatArgument[]): string {
  let next = 0;
  return format.replaceAll(
    FORMAT_SPECIFIER,
    (_, index?: string, flags = '', width = '0', precision?: string, letter = '') => {
      if (letter === 'n') return '\n';
      const argument = letter === '%' ? { text: '%', bits: 0 } : args[index ? Number(index) - 1 : next++];
      if (!argument) refuse(`The format ${format} has more places than printf has values.`);
      let text = formatted(
        argument,
        letter.toLowerCase(),
        flags,
        precision === undefined ? undefined : Number(precision),
      );
      if (/[A-Z]/.test(letter)) text = text.toUpperCase();
      if (flags.includes('-')) return text.padEnd(Number(width));
      const [, sign = '', rest = ''] = /^([-+ (]?)([^]*)/.exec(text) ?? [];
      return flags.includes('0') && argument.text !== null
        ? sign + rest.padStart(Number(width) - sign.length, '0')
        : text.padStart(Number(width));
    },
  );
}

function formatted(
  { text, bits }: FormatArgument,
  letter: string,
  flags: string,
  precision: number | undefined,
): string {
  if (letter === 'b') return String(text !== null && text !== 'false');
  if (text === null || letter === 's' || letter === '%') return (text ?? 'null').slice(0, precision);
  const isWhole = 'dxoc'.includes(letter);
  if (!'dxocfe'.includes(letter) || isWhole !== bits > 0 || /[#(]/.test(flags) || Number.isNaN(Number(text))) {
    refuse(`printf can't write ${text} as %${flags}${letter}.`, 'Cast the value, or use %s.');
  }
  if (letter === 'c') return String.fromCodePoint(Number(text));
  if (letter === 'x' || letter === 'o') return BigInt.asUintN(bits, BigInt(text)).toString(letter === 'x' ? 16 : 8);
  const decimals = isWhole ? 0 : (precision ?? 6);
  const digits = rounded(text, {
    notation: letter === 'e' ? 'scientific' : 'standard',
    useGrouping: flags.includes(','),
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  }).replace(/E(-?)(\d+)/, (_, minus: string, power: string) => `e${minus || '+'}${power.padStart(2, '0')}`);
  return digits.startsWith('-') ? digits : `${/[+ ]/.exec(flags)?.[0] ?? ''}${digits}`;
}
