import { WhError } from '../../diagnostics/diagnostic.ts';
import { TemplateObject, type Value } from './value.ts';

interface Explanation {
  readonly message?: string;
  readonly hint?: string | undefined;
}

/** A missing name, attribute or item. It prints as nothing and is false; most other uses are errors. */
export class Undefined extends TemplateObject {
  readonly typeName = 'undefined';
  /** True for the result of an `if` without `else`, which even a strict render may print. */
  deliberate = false;

  /** `explain` runs only if the value is misused, so it may be slow. */
  constructor(
    readonly name = 'value',
    private readonly explain?: () => Explanation,
  ) {
    super();
  }

  misuse(): WhError {
    const { message = `"${this.name}" is undefined.`, hint } = this.explain?.() ?? {};
    return new WhError({ code: 'undefined-value', message, hint });
  }

  override iterate(): Iterable<Value> {
    return [];
  }

  override length(): number {
    return 0;
  }

  override equals(other: Value): boolean {
    return other instanceof Undefined;
  }

  override hashKey(): string {
    return 'undefined';
  }

  override str(): string {
    return '';
  }

  override repr(): string {
    return 'Undefined';
  }
}

/** Called before reporting a wrong type, since a missing value is the likelier cause. */
export function refuseUndefined(...values: readonly Value[]): void {
  for (const value of values) if (value instanceof Undefined) throw value.misuse();
}
