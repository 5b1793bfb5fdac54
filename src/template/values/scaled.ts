import { checkBits } from '../limits.ts';

/** An exact decimal number: `units` / 10 ** `scale`. */
export interface Scaled {
  readonly units: bigint;
  readonly scale: number;
}

export function absolute(value: bigint): bigint {
  return value < 0n ? -value : value;
}

export function powerOfTen(exponent: number): bigint {
  checkBits(exponent * Math.log2(10));
  return 10n ** BigInt(exponent);
}

export function floorDivide(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  return dividend % divisor !== 0n && dividend < 0n !== divisor < 0n ? quotient - 1n : quotient;
}

/** Rounds a half to the even neighbour, as Python does everywhere. */
export function roundedDivide(dividend: bigint, divisor: bigint): bigint {
  const floor = floorDivide(dividend, divisor);
  const excess = absolute(2n * (dividend - floor * divisor)) - absolute(divisor);
  return excess > 0n || (excess === 0n && floor % 2n !== 0n) ? floor + 1n : floor;
}

/** Every digit of a finite number, so that 2.675 is seen to lie below the half. */
export function toScaled(value: bigint | number): Scaled {
  if (typeof value === 'bigint') return { units: value, scale: 0 };
  let scale = 0;
  let whole = value;
  for (; !Number.isInteger(whole); scale++) whole *= 2;
  return { units: BigInt(whole) * 5n ** BigInt(scale), scale };
}

export function rescale({ units, scale }: Scaled, to: number): Scaled {
  const factor = powerOfTen(Math.abs(to - scale));
  return { units: to >= scale ? units * factor : roundedDivide(units, factor), scale: to };
}

/** The power of ten of the first digit. */
export function magnitude({ units, scale }: Scaled): number {
  return units === 0n ? 0 : absolute(units).toString().length - 1 - scale;
}

export function toSignificant(value: Scaled, digits: number): Scaled {
  // Twice, because rounding 9.99 up gains a digit.
  const rounded = rescale(value, digits - 1 - magnitude(value));
  return rescale(rounded, digits - 1 - magnitude(rounded));
}

/** Writes the number without an exponent. */
export function plainText(value: Scaled): string {
  const { units, scale } = value.scale < 0 ? rescale(value, 0) : value;
  const digits = String(absolute(units)).padStart(scale + 1, '0');
  return (units < 0n ? '-' : '') + (scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`);
}

export function scaledToNumber({ units, scale }: Scaled): number {
  return Number(`${units}e${-scale}`);
}
