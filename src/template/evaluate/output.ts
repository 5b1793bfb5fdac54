import type { MaybeAsync } from '../maybe-async.ts';
import type { Signal } from '../values/control.ts';
import { concatenate } from '../values/operators.ts';
import type { Value } from '../values/value.ts';
import type { Scope } from './scope.ts';

/** A compiled statement. */
export type Execute = (scope: Scope, output: Output) => MaybeAsync<Signal | undefined>;

interface Piece {
  /** Where the piece starts in the output. */
  readonly start: number;
  /** Where it comes from in the template's source. */
  readonly offset: number;
  /** What an expression gave. Undefined for the template's own text. */
  readonly value: Value | undefined;
}

export class Output {
  text = '';

  /** Given `pieces`, it notes there where each part of the text came from. */
  constructor(private readonly pieces?: Piece[]) {}

  write(text: string, offset: number, value?: Value): undefined {
    this.pieces?.push({ start: this.text.length, offset, value });
    this.text = concatenate(this.text, text);
  }

  /** The template's own text maps exactly, and an expression's text maps to its tag. */
  sourceOffset(outputOffset: number): number {
    const piece = this.pieces?.findLast(({ start }) => start <= outputOffset);
    if (!piece) return 0;
    return piece.offset + (piece.value === undefined ? Math.min(outputOffset, this.text.length) - piece.start : 0);
  }

  /** The value of the one expression that made up all the output, or else the text. */
  native(): Value {
    const value = this.pieces?.length === 1 ? this.pieces[0]?.value : undefined;
    return value === undefined ? this.text : value;
  }
}
