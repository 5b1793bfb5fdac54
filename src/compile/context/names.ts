import { fault, isDict, Methods, TemplateObject, Tuple, type Value } from '../../template/index.ts';

export interface Lookup {
  get(name: string): Value | undefined;
  keys(): Iterable<string>;
  set(name: string, value: Value): void;
}

/** `context` and `builtins`, which are dicts in dbt. Packages look macros up in them, and keep state there. */
export class Names extends TemplateObject {
  constructor(
    readonly typeName: string,
    readonly lookup: Lookup,
  ) {
    super();
  }

  override attribute(name: string): Value | undefined {
    return methods.bind(this.lookup, name) ?? this.lookup.get(name);
  }

  override item(key: Value): Value | undefined {
    return typeof key === 'string' ? this.lookup.get(key) : undefined;
  }

  override iterate(): Iterable<Value> {
    return this.lookup.keys();
  }

  override contains(member: Value): boolean {
    return this.item(member) !== undefined;
  }
}

function pairs(lookup: Lookup): [string, Value][] {
  return [...lookup.keys()].map((name) => [name, lookup.get(name) ?? null]);
}

const methods: Methods<Lookup> = new Methods<Lookup>()
  .add('get', ['key', 'default?'], (lookup, key, fallback = null) => {
    const value = typeof key === 'string' ? lookup.get(key) : undefined;
    return value === undefined ? fallback : value;
  })
  .add('keys', [], (lookup) => [...lookup.keys()])
  .add('values', [], (lookup) => pairs(lookup).map(([, value]) => value))
  .add('items', [], (lookup) => pairs(lookup).map((pair) => new Tuple(pair)))
  .add('setdefault', ['key: str', 'default?'], (lookup, key, fallback = null) => {
    if (lookup.get(key) === undefined) lookup.set(key, fallback);
    return lookup.get(key) ?? null;
  })
  .add('update', ['other?', '**values'], (lookup, other = new Map<Value, Value>(), values) => {
    if (!isDict(other)) throw fault('update() takes a dict of names and their values.');
    for (const [name, value] of [...other, ...values]) if (typeof name === 'string') lookup.set(name, value);
    return null;
  });
