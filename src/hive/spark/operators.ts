import { comparisonType } from '../types/common.ts';
import {
  asDecimal,
  DOUBLE,
  isExact,
  isInteger,
  isInterval,
  isNumber,
  isText,
  isTime,
  MAX_PRECISION,
  TIMESTAMP,
  type HiveType,
} from '../types/type.ts';
import { asType, castTo, type Operand } from './operand.ts';

/** A decimal with just the digits that Hive counts for this constant. */
export function decimalLiteral(constant: string): string {
  const digits = constant.includes('.') ? constant.replace(/\.?0*$/, '') : constant;
  const literal = digits.includes('.') ? digits : `${digits}BD`;
  return digits.startsWith('-') ? `(${literal})` : literal;
}

/** The digits that an operand counts as decide those of the result. Spark counts 20 for a bigint, and Hive 19. */
function withHiveDigits({ text, type, constant }: Operand): string {
  if (constant) return isInteger(type) && text === constant && constant !== '0' ? text : decimalLiteral(constant);
  return type.kind === 'bigint' ? castTo(text, asDecimal(type)) : text;
}

/** Two operands as Spark has to be given them to compare them as Hive does. */
export function comparable(a: Operand, b: Operand, type = comparisonType(a.type, b.type)): readonly [string, string] {
  const isAsGood =
    (isExact(a.type) && isExact(b.type)) || (isNumber(a.type) && isNumber(b.type) && type.kind === 'double');
  return isAsGood ? [a.text, b.text] : [asType(a, type), asType(b, type)];
}

export function compared(operator: string, a: Operand, b: Operand, type?: HiveType): string {
  return `(${comparable(a, b, type).join(` ${operator} `)})`;
}

/** Under ANSI, Spark fails where Hive gives NULL. An integer that overflows still fails, rather than wrapping around. */
export function calculated(operator: string, left: Operand, right: Operand, type: HiveType): string {
  if ([left, right].some((side) => isTime(side.type) || isInterval(side.type))) {
    const [a, b] = [left, right].map((side) =>
      isText(side.type) || (side.type.kind === 'date' && type.kind !== 'date') ? asType(side, TIMESTAMP) : side.text,
    );
    return isText(type) ? castTo(`${a} ${operator} ${b}`, type) : `(${a} ${operator} ${b})`;
  }
  const [a, b] = [left, right].map((side) => {
    if (type.kind === 'decimal') return withHiveDigits(side);
    return isInteger(side.type) && type.kind !== 'float' ? side.text : asType(side, operator === 'div' ? DOUBLE : type);
  });
  const divisor = right.constant && Number(right.constant) !== 0 ? b : `nullif(${b}, 0)`;
  if (operator === 'div')
    return [left, right].every((side) => isInteger(side.type))
      ? `(${a} div ${divisor})`
      : `cast(${a} / ${divisor} as bigint)`;
  if (operator === '%') return type.kind === 'decimal' ? castTo(`${a} % ${divisor}`, type) : `(${a} % ${divisor})`;
  if (operator === 'pmod')
    return isExact(type) && right.constant && Number(right.constant) > 0
      ? castTo(`pmod(${a}, ${b})`, type)
      : castTo(`(${a} % ${divisor} + ${b}) % ${divisor}`, type);
  const mayOverflow = type.kind === 'decimal' && type.precision === MAX_PRECISION;
  if (mayOverflow) return `try_${{ '+': 'add', '-': 'subtract', '*': 'multiply' }[operator] ?? 'divide'}(${a}, ${b})`;
  return `(${a} ${operator} ${operator === '/' ? divisor : b})`;
}
