import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { messageOf } from '../../diagnostics/diagnostic.ts';
import type { Dialect } from '../../engine/engine.ts';

/** Where in the input a value is looked for: one field, by its index, any field, a part of one, or a whole line. */
export type Spot = number | 'any field' | 'inside a field' | 'line';

interface Check {
  readonly spot: Spot;
  describe(value: string): Diagnostic;
}

export interface Refusal {
  readonly spot: Spot;
  /** Cut short if it is long: compare it with `isRefusedValue`. */
  readonly value: string;
  readonly diagnostic: Diagnostic;
}

const KEPT_CHARACTERS = 200;

/**
 * Checks that run inside the select that loads, so that good input is read once. A failed statement ends its
 * transaction, so its error has to carry all that the message needs: which check it was, and the value.
 */
export class Checks {
  readonly #dialect: Dialect;
  readonly #checks: Check[] = [];

  constructor(dialect: Dialect) {
    this.#dialect = dialect;
  }

  /** An expression that fails the load because of the text `value`. */
  refuse(value: string, check: Check): string {
    const index = this.#checks.push(check) - 1;
    return this.#dialect.failure(`'refused#${index}#' || hex(substr(${value}, 1, ${KEPT_CHARACTERS})) || '#'`);
  }

  /** The refusal behind an error, if it is one of these checks'. */
  refusalIn(error: unknown): Refusal | undefined {
    const [, index, hex = ''] = /refused#(\d+)#([\dA-F]*)#/i.exec(messageOf(error)) ?? [];
    const check = this.#checks[Number(index)];
    const value = Buffer.from(hex, 'hex').toString();
    return check && { spot: check.spot, value, diagnostic: check.describe(value) };
  }
}

export function isRefusedValue({ value }: Refusal, text: string): boolean {
  return text === value || (value.length >= KEPT_CHARACTERS && text.startsWith(value));
}
