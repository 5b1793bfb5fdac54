import type { Value } from './value.ts';

/**
 * Ends a loop pass or a macro early. A statement hands one back as its result, which costs
 * nothing; only one that arises inside an expression has to be thrown.
 */
export class Signal {
  constructor(readonly value: Value = null) {}
}

export const BREAK = new Signal();
export const CONTINUE = new Signal();

export function catchSignal(error: unknown): Signal {
  if (error instanceof Signal) return error;
  throw error;
}
