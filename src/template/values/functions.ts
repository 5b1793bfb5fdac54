import type { MaybeAsync } from '../maybe-async.ts';
import { Signature, type Bound } from './signature.ts';
import { TemplateObject, type Arguments, type Call, type Value } from './value.ts';

type Members = Readonly<Record<string, Value | undefined>>;

const NO_MEMBERS: Members = {};

/** An object that is only a set of attributes, such as a module. Getters make them lazy. */
export class HostObject extends TemplateObject {
  constructor(
    readonly typeName: string,
    private readonly members: Members,
  ) {
    super();
  }

  override attribute(name: string): Value | undefined {
    return Object.hasOwn(this.members, name) ? this.members[name] : undefined;
  }

  override attributeNames(): Iterable<string> {
    return Object.keys(this.members);
  }
}

class HostFunction extends HostObject {
  constructor(
    private readonly name: string,
    private readonly body: (call: Call) => MaybeAsync<Value>,
    members = NO_MEMBERS,
  ) {
    super('function', members);
  }

  override call(call: Call): MaybeAsync<Value> {
    return this.body(call);
  }

  override repr(): string {
    return `<function ${this.name}>`;
  }
}

/**
 * A function that templates can call. `body` gets one argument for each of the `parameters`
 * (see `Signature`), then the call itself. With `members` it has attributes too, like a class.
 *
 *     hostFunction('var', ['name: str', 'default?'], (name, fallback, call) => ...)
 */
export function hostFunction<const P extends readonly string[]>(
  name: string,
  parameters: P,
  body: (...args: [...Bound<P>, Call]) => MaybeAsync<Value>,
  members?: Members,
): TemplateObject {
  let signature: Signature | undefined;
  return new HostFunction(
    name,
    (call) => body(...((signature ??= Signature.of(parameters)).bind(name, call) as Bound<P>), call),
    members,
  );
}

/** A table of functions that take a receiver: the methods of a type, or the filters. */
export class Methods<Self, C extends Arguments = Call, Result extends MaybeAsync<Value> = MaybeAsync<Value>> {
  private readonly table = new Map<string, (self: Self, call: C) => Result>();

  /** `names` is one name, or several for the same function. */
  add<const P extends readonly string[]>(
    names: string | readonly string[],
    parameters: P,
    body: (self: Self, ...args: [...Bound<P>, C]) => Result,
  ): this {
    let signature: Signature | undefined;
    for (const name of typeof names === 'string' ? [names] : names) {
      this.table.set(name, (self, call) => {
        signature ??= Signature.of(parameters);
        return body(self, ...(signature.bind(name, call) as Bound<P>), call);
      });
    }
    return this;
  }

  /** Adds all of another table. */
  include(other: Methods<Self, C, Result>): this {
    for (const [name, method] of other.table) this.table.set(name, method);
    return this;
  }

  get(name: string): ((self: Self, call: C) => Result) | undefined {
    return this.table.get(name);
  }

  /** The value of `self.name`. */
  bind(this: Methods<Self, Call, Result>, self: Self, name: string): TemplateObject | undefined {
    const method = this.table.get(name);
    return method && new HostFunction(name, (call) => method(self, call));
  }

  names(): Iterable<string> {
    return this.table.keys();
  }
}
