import { fault } from '../fault.ts';
import { LIMITS, pastLimit } from '../limits.ts';
import { after, mapInTurn, rescue, type MaybeAsync } from '../maybe-async.ts';
import type { TemplateSource } from '../site.ts';
import type { Callable } from '../syntax/ast.ts';
import { Tuple } from '../values/collections.ts';
import { Signal } from '../values/control.ts';
import { givenTwice, tooManyArguments, unknownKeyword } from '../values/signature.ts';
import { Undefined } from '../values/undefined.ts';
import { TemplateObject, type Call, type Globals, type Value } from '../values/value.ts';
import { Frame, type FrameEntry } from './frame.ts';
import type { FunctionCall } from './invocation.ts';
import { Output, type Execute } from './output.ts';
import { Scope, type Evaluate } from './scope.ts';

/** A macro's code, which depends on no context. */
export interface CompiledMacro {
  readonly callable: Callable;
  readonly names: readonly string[];
  readonly fallbacks: ReadonlyMap<string, Evaluate>;
  readonly body: Execute;
}

/** What a macro's body sees. */
interface Surroundings {
  readonly source: TemplateSource;
  readonly globals: Globals;
  /** For a macro or call block inside a template. */
  readonly scope?: Scope;
  readonly onOutermostCall?: (() => void) | undefined;
}

/** Runs `work` as a new frame. A `return()` anywhere in it is the result, and errors get their place. */
export function enter(frame: Frame, work: () => MaybeAsync<Signal | undefined>): MaybeAsync<Signal | undefined> {
  if (frame.depth > LIMITS.callDepth) throw pastLimit('This recursion', LIMITS.callDepth, 'nested calls');
  frame.run.step();
  return rescue(work, (error) => {
    if (error instanceof Signal) return error;
    throw frame.locate(error);
  });
}

export class Macro extends TemplateObject {
  readonly typeName = 'macro';

  constructor(
    private readonly code: CompiledMacro,
    private readonly surroundings: Surroundings,
  ) {
    super();
  }

  static within(scope: Scope, code: CompiledMacro): Macro {
    return new Macro(code, { source: scope.frame.source, globals: scope.frame.globals, scope });
  }

  override attribute(attribute: string): Value | undefined {
    const { name, specials } = this.code.callable;
    if (attribute === 'name') return name;
    if (attribute === 'arguments') return new Tuple(this.code.names);
    return /^(catch_varargs|catch_kwargs|caller)$/.test(attribute)
      ? specials.has(attribute.replace('catch_', ''))
      : undefined;
  }

  override call(call: Call): MaybeAsync<Value> {
    const { name } = this.code.callable;
    if (call.isOutermost) this.surroundings.onOutermostCall?.();
    const scope = this.newScope((call as FunctionCall).entry);
    const missing = this.bindArguments(call, scope);
    const output = new Output();
    const run = (): ReturnType<Execute> =>
      after(this.applyFallbacks(missing, scope), () => this.code.body(scope, output));
    return after(enter(scope.frame, run), (signal) => {
      // As in dbt, return() in a call block ends the macro that called `caller()`.
      if (signal && name === 'caller') throw signal;
      return signal ? signal.value : output.text;
    });
  }

  override repr(): string {
    return `<Macro '${this.code.callable.name}'>`;
  }

  private newScope(entry: FrameEntry): Scope {
    const { name } = this.code.callable;
    const { source, globals, scope } = this.surroundings;
    return new Scope(new Frame(entry, source, globals, name === 'caller' ? 'a call block' : `macro ${name}`), scope);
  }

  /** Returns the parameters that got no argument. */
  private bindArguments(call: Call, scope: Scope): string[] {
    const { names, callable } = this.code;
    const missing: string[] = [];
    names.forEach((name, index) => {
      const byName = name === 'caller' ? call.caller : call.kwargs.get(name);
      const byPosition = call.args[index];
      if (byName !== undefined && byPosition !== undefined && !callable.specials.has('kwargs'))
        throw givenTwice(callable.name, name);
      const value = byPosition === undefined ? byName : byPosition;
      if (value === undefined) missing.push(name);
      scope.assign(name, value === undefined ? notGiven(callable.name, name) : value);
    });
    this.bindExtras(call, scope);
    return missing;
  }

  private bindExtras({ args, kwargs, caller }: Call, scope: Scope): void {
    const { names } = this.code;
    const { name, specials } = this.code.callable;
    if (specials.has('varargs')) scope.assign('varargs', new Tuple(args.slice(names.length)));
    else if (args.length > names.length) throw tooManyArguments(name, names, args.length);

    const extra = new Map<string, Value>();
    for (const keyword of kwargs.keys())
      if (names.indexOf(keyword) < args.length) extra.set(keyword, kwargs.get(keyword) ?? null);
    const [unknown] = extra.keys();
    if (specials.has('kwargs')) scope.assign('kwargs', extra);
    else if (unknown !== undefined) throw unknownKeyword(name, names, unknown);

    if (specials.has('caller')) scope.assign('caller', caller ?? noCaller(name));
    else if (caller !== undefined && !names.includes('caller') && !specials.has('kwargs')) {
      throw fault(`${name}() is used with {% call %}, but never calls caller().`);
    }
  }

  /** A default is worked out at each call, and may use the other parameters. */
  private applyFallbacks(missing: readonly string[], scope: Scope): MaybeAsync<unknown> {
    return mapInTurn(missing, (name) => {
      const fallback = this.code.fallbacks.get(name);
      return fallback && after(fallback(scope), (value) => scope.assign(name, value));
    });
  }
}

function notGiven(macro: string, name: string): Undefined {
  return new Undefined(name, () => ({ message: `${macro}() needs the argument "${name}".` }));
}

function noCaller(macro: string): Undefined {
  return new Undefined('caller', () => ({ hint: `Use the macro as {% call ${macro}() %} ... {% endcall %}.` }));
}
