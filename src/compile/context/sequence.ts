import {
  compare,
  equals,
  Methods,
  repr,
  TemplateObject,
  toList,
  Tuple,
  ValueSet,
  type Value,
} from '../../template/index.ts';

/** Values that can be read by position or by name: a row, a column, the columns of a table. */
export class Sequence extends TemplateObject {
  constructor(
    readonly typeName: string,
    readonly values: readonly Value[],
    readonly keys: readonly string[] = [],
    private readonly extras: Readonly<Record<string, Value>> = {},
  ) {
    super();
  }

  override attribute(name: string): Value | undefined {
    return Object.hasOwn(this.extras, name) ? this.extras[name] : sequenceMethods.bind(this, name);
  }

  override attributeNames(): Iterable<string> {
    return [...this.keys, ...Object.keys(this.extras)];
  }

  override item(key: Value): Value | undefined {
    if (typeof key === 'bigint') return this.values.at(Number(key));
    return typeof key === 'string' ? this.values[this.keys.indexOf(key)] : undefined;
  }

  override iterate(): Iterable<Value> {
    return this.values;
  }

  override length(): number {
    return this.values.length;
  }

  override equals(other: Value): boolean {
    const isSequence = Array.isArray(other) || other instanceof Tuple || other instanceof Sequence;
    return isSequence && equals([...this.values], toList(other));
  }

  override hashKey(): string {
    return new Tuple(this.values).hashKey();
  }

  override toData(): Value {
    return [...this.values];
  }

  override repr(): string {
    return `<agate.${this.typeName}: ${repr(new Tuple(this.values))}>`;
  }

  pairs(): [Value, Value][] {
    return this.keys.map((key, index) => [key, this.values[index] ?? null]);
  }
}

const sequenceMethods: Methods<Sequence> = new Methods<Sequence>()
  .add('values', [], (self) => new Tuple(self.values))
  .add('keys', [], (self) => new Tuple(self.keys))
  .add('items', [], (self) => new Tuple(self.pairs().map((pair) => new Tuple(pair))))
  .add('dict', [], (self) => new Map(self.pairs()))
  .add('get', ['key', 'default?'], (self, key, fallback = null) => {
    const value = self.item(key);
    return value === undefined ? fallback : value;
  })
  .add('index', ['value'], (self, value) => BigInt(self.values.findIndex((item) => equals(item, value))))
  .add('count', ['value'], (self, value) => BigInt(self.values.filter((item) => equals(item, value)).length))
  .add('values_without_nulls_sorted', [], (self) => self.values.filter((value) => value !== null).sort(compare))
  .add('values_distinct', [], (self) => new Tuple(toList(new ValueSet(self.values))))
  .add('values_without_nulls', [], (self) => new Tuple(self.values.filter((value) => value !== null)))
  .add('values_sorted', [], (self) => self.values.toSorted(nullsLast));

export function nullsLast(a: Value, b: Value): number {
  return a === null || b === null ? Number(a === null) - Number(b === null) : compare(a, b);
}
