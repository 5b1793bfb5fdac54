import { fault } from '../fault.ts';
import { checkItems } from '../limits.ts';
import { compareSequences, hashKey, numeric, sequencesEqual } from './compare.ts';
import { reprAll } from './repr.ts';
import { TemplateObject, type Dict, type Operator, type Value } from './value.ts';

/** The element at a Python index, which may be negative. */
export function atIndex<T>(items: { at(index: number): T | undefined }, key: Value): T | undefined {
  const index = numeric(key);
  return typeof index === 'bigint' ? items.at(Number(index)) : undefined;
}

/** A collection that holds its items in an array and can't be changed. */
abstract class Frozen extends TemplateObject {
  constructor(readonly items: readonly Value[]) {
    super();
  }

  override iterate(): Iterable<Value> {
    return this.items;
  }

  override length(): number {
    return this.items.length;
  }

  override toData(): Value {
    return [...this.items];
  }
}

export class Tuple extends Frozen {
  readonly typeName: string = 'tuple';

  /** With `fields`, a named tuple. */
  constructor(
    items: readonly Value[],
    private readonly fields?: readonly string[],
  ) {
    super(items);
  }

  override attribute(name: string): Value | undefined {
    return this.fields && this.items[this.fields.indexOf(name)];
  }

  override item(key: Value): Value | undefined {
    return atIndex(this.items, key);
  }

  override equals(other: Value): boolean {
    return other instanceof Tuple && sequencesEqual(this.items, other.items);
  }

  override hashKey(): string {
    return JSON.stringify(this.items.map(hashKey));
  }

  override compare(other: Value): number | undefined {
    return other instanceof Tuple ? compareSequences(this.items, other.items) : undefined;
  }

  override repr(): string {
    return `(${reprAll(this.items)}${this.items.length === 1 ? ',' : ''})`;
  }
}

export function pairsOf(dict: Dict): Tuple[] {
  return Array.from(dict, (entry) => new Tuple(entry));
}

/** What `keys()`, `values()` and `items()` give. */
export class DictView extends Frozen {
  constructor(
    readonly typeName: string,
    items: readonly Value[],
  ) {
    super(items);
  }

  override equals(other: Value): boolean {
    if (this.typeName === 'dict_values') return false;
    return new ValueSet(this.items).equals(other instanceof DictView ? new ValueSet(other.items) : other);
  }

  override operate(operator: Operator, other: Value, reflected: boolean): Value | undefined {
    const items = other instanceof TemplateObject ? other.iterate?.() : Array.isArray(other) ? other : undefined;
    return items && new ValueSet(this.items).operate(operator, new ValueSet(items), reflected);
  }

  override repr(): string {
    return `${this.typeName}([${reprAll(this.items)}])`;
  }
}

/** Python's set. It keeps insertion order, so the SQL made from it is the same on every run. */
export class ValueSet extends TemplateObject {
  readonly typeName = 'set';
  private readonly members = new Map<string, Value>();

  constructor(items: Iterable<Value> = []) {
    super();
    for (const item of items) this.add(item);
  }

  /** Whether the item is new. */
  add(item: Value): boolean {
    const key = hashKey(item);
    if (this.members.has(key)) return false;
    checkItems(this.members.set(key, item).size);
    return true;
  }

  delete(item: Value): boolean {
    return this.members.delete(hashKey(item));
  }

  isSubsetOf(other: ValueSet): boolean {
    return this.iterate().every((item) => other.contains(item));
  }

  without(other: ValueSet): ValueSet {
    return new ValueSet(this.iterate().filter((item) => !other.contains(item)));
  }

  override iterate(): Value[] {
    return [...this.members.values()];
  }

  override length(): number {
    return this.members.size;
  }

  override contains(member: Value): boolean {
    return this.members.has(hashKey(member));
  }

  override equals(other: Value): boolean {
    return this.compare(other) === 0;
  }

  override hashKey(): string {
    throw fault("A set can't be a dict key or a set member.");
  }

  override compare(other: Value): number | undefined {
    if (!(other instanceof ValueSet)) return undefined;
    return this.isSubsetOf(other) || other.isSubsetOf(this) ? this.length() - other.length() : NaN;
  }

  override operate(operator: Operator, other: Value, reflected: boolean): Value | undefined {
    if (operator !== '-' || !(other instanceof ValueSet)) return undefined;
    return reflected ? other.without(this) : this.without(other);
  }

  override toData(): Value {
    return this.iterate();
  }

  override repr(): string {
    return this.members.size === 0 ? 'set()' : `{${reprAll(this.members.values())}}`;
  }
}

export class Range extends TemplateObject {
  readonly typeName = 'range';
  private readonly count: number;

  constructor(
    private readonly start: bigint,
    private readonly stop: bigint,
    private readonly step: bigint,
  ) {
    super();
    if (step === 0n) throw fault("The step of range() can't be zero.");
    this.count = Math.max(0, Number((stop - start + step - (step > 0n ? 1n : -1n)) / step));
    checkItems(this.count);
  }

  at(index: number): bigint | undefined {
    if (index >= this.count || index < -this.count) return undefined;
    return this.start + this.step * BigInt(index < 0 ? index + this.count : index);
  }

  override item(key: Value): Value | undefined {
    return atIndex(this, key);
  }

  override *iterate(): Iterable<Value> {
    for (let index = 0, value = this.start; index < this.count; index++, value += this.step) yield value;
  }

  override length(): number {
    return this.count;
  }

  override equals(other: Value): boolean {
    return other instanceof Range && sequencesEqual([...this.iterate()], [...other.iterate()]);
  }

  override repr(): string {
    return `range(${this.start}, ${this.stop}${this.step === 1n ? '' : `, ${this.step}`})`;
  }
}

/** Python's generator: lazy, always true, without a length, and used up by one pass. */
export class Stream extends TemplateObject {
  readonly typeName = 'generator';
  private readonly source: Iterator<Value>;

  constructor(items: Iterable<Value>) {
    super();
    this.source = items[Symbol.iterator]();
  }

  override iterate(): Iterable<Value> {
    // Without a `return` method, so that leaving a loop early keeps the rest for the next reader.
    return { [Symbol.iterator]: () => ({ next: () => this.source.next() }) };
  }
}
