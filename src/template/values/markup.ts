import { checkCharacters } from '../limits.ts';
import { repr, str } from './repr.ts';
import { TemplateObject, type Operator, type Value } from './value.ts';

/** Text that is already HTML, so that `escape` leaves it alone. Everything else takes it as plain text. */
export class Markup extends TemplateObject {
  readonly typeName = 'str';

  constructor(readonly text: string) {
    super();
  }

  override iterate(): Iterable<Value> {
    return this.text;
  }

  override contains(member: Value): boolean {
    return this.text.includes(str(member));
  }

  override equals(other: Value): boolean {
    return unmarked(other) === this.text;
  }

  override operate(operator: Operator, other: Value, reflected: boolean): Value | undefined {
    if (operator !== '+' || typeof unmarked(other) !== 'string') return undefined;
    const { text } = escape(other);
    checkCharacters(text.length + this.text.length);
    return new Markup(reflected ? text + this.text : this.text + text);
  }

  override toData(): Value {
    return this.text;
  }

  override truthy(): boolean {
    return this.text !== '';
  }

  override str(): string {
    return this.text;
  }

  override repr(): string {
    return `Markup(${repr(this.text)})`;
  }
}

export function unmarked(value: Value): Value {
  return value instanceof Markup ? value.text : value;
}

const ENTITIES: Readonly<Record<string, string>> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&#34;',
  "'": '&#39;',
};

export function escape(value: Value): Markup {
  return value instanceof Markup ? value : new Markup(str(value).replace(/[&<>"']/g, (char) => ENTITIES[char] ?? char));
}
