import { fault } from '../fault.ts';
import { getAttribute, getItem, getSlice } from '../library/access.ts';
import { applyFilter } from '../library/filters.ts';
import { convertNative, NATIVE_FILTERS, PendingBool } from '../library/native.ts';
import { applyTest, COMPARISONS } from '../library/tests.ts';
import { after, mapInTurn, type MaybeAsync } from '../maybe-async.ts';
import type { Argument, Body, Callable, Expression, NodeOf } from '../syntax/ast.ts';
import { Tuple } from '../values/collections.ts';
import { asDict, dictSet } from '../values/dict.ts';
import { toList } from '../values/iterate.ts';
import { concatenate, operate, signed } from '../values/operators.ts';
import { str } from '../values/repr.ts';
import { Undefined } from '../values/undefined.ts';
import { NO_KEYWORDS, truthy, typeName, type Arguments, type Dict, type Value } from '../values/value.ts';
import { invoke } from './invocation.ts';
import { Loop } from './loop.ts';
import { Macro, type CompiledMacro } from './macro.ts';
import { Output, type Execute } from './output.ts';
import type { Evaluate, Scope } from './scope.ts';

/** Turns expressions into closures. */
export class ExpressionCompiler {
  /** Some expressions hold statements: a call block's body, and the text that `set` captures. */
  constructor(private readonly compileBody: (body: Body) => Execute) {}

  compile(node: Expression): Evaluate {
    switch (node.typename) {
      case 'Literal': {
        const { value } = node;
        return () => value;
      }
      case 'Symbol': {
        const { value: name, lineno } = node;
        return (scope) => {
          scope.frame.at = lineno;
          return scope.lookup(name);
        };
      }
      case 'Array':
        return this.compileAll(node.children);
      case 'Group':
        return using(this.compileAll(node.children), node, (items) => new Tuple(items));
      case 'Dict':
        return using(this.compileAll(node.children.flat()), node, toDict);
      case 'Attribute':
        return using(this.compile(node.target), node, (target, scope) => readAttribute(target, node.name, scope));
      case 'LookupVal':
        return this.binary(node, node.target, node.val, readItem);
      case 'Slice':
        return using(this.compileAll([node.target, ...node.bounds]), node, ([target = null, ...bounds], scope) =>
          scope.chains(target) ? target : getSlice(target, bounds),
        );
      case 'FunCall':
        return this.compileCall(node);
      case 'Filter':
        return this.compileFilter(node);
      case 'Test':
        return using(this.compileArguments(node.args), node, ({ args: [value = null, ...args], kwargs }) =>
          applyTest(node.name, value, { args, kwargs }),
        );
      case 'InlineIf':
        return this.compileChoice(node);
      case 'Or':
      case 'And': {
        const right = this.compile(node.right);
        const stopsAt = node.typename === 'Or';
        return using(this.compile(node.left), node, (left, scope) => (truthy(left) === stopsAt ? left : right(scope)));
      }
      case 'Concat':
        return this.binary(node, node.left, node.right, (left, right, scope) =>
          concatenate(str(scope.defined(left)), str(scope.defined(right))),
        );
      case 'Arithmetic':
        return this.binary(node, node.left, node.right, (left, right) => operate(node.operator, left, right));
      case 'Not':
        return using(this.compile(node.target), node, (value) => !truthy(value));
      case 'Neg':
      case 'Pos':
        return using(this.compile(node.target), node, (value) => signed(node.typename === 'Neg' ? '-' : '+', value));
      case 'Compare':
        return using(this.compile(node.expr), node, this.compileComparisons(node, 0));
      case 'Caller': {
        const code = this.compileMacro(node.callable);
        return (scope) => Macro.within(scope, code);
      }
      case 'Capture':
        return capture(this.compileBody(node.body));
    }
  }

  compileMacro(callable: Callable): CompiledMacro {
    const fallbacks = new Map<string, Evaluate>();
    for (const { name, fallback } of callable.parameters) if (fallback) fallbacks.set(name, this.compile(fallback));
    return {
      callable,
      names: callable.parameters.map(({ name }) => name),
      fallbacks,
      body: this.compileBody(callable.body),
    };
  }

  private compileAll(nodes: readonly Expression[]): Evaluate<Value[]> {
    const literals = nodes.filter((node) => node.typename === 'Literal').map(({ value }) => value);
    if (literals.length === nodes.length) return () => literals.slice();
    const items = nodes.map((node) => this.compile(node));
    return (scope) => mapInTurn(items, (item) => item(scope));
  }

  private binary(
    node: Expression,
    left: Expression,
    right: Expression,
    apply: (left: Value, right: Value, scope: Scope) => MaybeAsync<Value>,
  ): Evaluate {
    return using(this.compileAll([left, right]), node, (values, scope) =>
      apply(values[0] ?? null, values[1] ?? null, scope),
    );
  }

  private compileChoice(node: NodeOf<'InlineIf'>): Evaluate {
    const body = this.compile(node.body);
    const otherwise = node.else_ ? this.compile(node.else_) : nothing;
    return using(this.compile(node.cond), node, (holds, scope) => (truthy(holds) ? body(scope) : otherwise(scope)));
  }

  /** `a < b < c` is `a < b and b < c`, with `b` evaluated once. */
  private compileComparisons(node: NodeOf<'Compare'>, index: number): (left: Value, scope: Scope) => MaybeAsync<Value> {
    const link = node.ops[index];
    if (!link) return () => true;
    const holds = COMPARISONS[link[0]];
    const operand = this.compile(link[1]);
    const rest = this.compileComparisons(node, index + 1);
    return (left, scope) =>
      after(operand(scope), (right) => {
        scope.frame.at = node.lineno;
        return holds(left, right) && rest(right, scope);
      });
  }

  private compileArguments(list: readonly Argument[]): Evaluate<Arguments> {
    const values = this.compileAll(list.map(({ value }) => value));
    const isPlain = list.every(({ keyword }) => keyword === undefined);
    return (scope) => after(values(scope), (args) => (isPlain ? { args, kwargs: NO_KEYWORDS } : arrange(list, args)));
  }

  private compileCall(node: NodeOf<'FunCall'>): Evaluate {
    const compiled = this.compileArguments(node.args);
    const call = (callee: Value, { args, kwargs }: Arguments, scope: Scope): MaybeAsync<Value> =>
      scope.chains(callee) ? callee : invoke(scope.frame.callAt(node.lineno), callee, args, kwargs);
    return using(this.compile(node.name), node, (callee, scope) => {
      const given = compiled(scope);
      return given instanceof Promise ? given.then((ready) => call(callee, ready, scope)) : call(callee, given, scope);
    });
  }

  private compileFilter(node: NodeOf<'Filter'>): Evaluate {
    const { name } = node;
    const convertsNative = NATIVE_FILTERS.includes(name);
    return using(this.compileArguments(node.args), node, ({ args: [value = null, ...args], kwargs }, scope) => {
      const { mode, options } = scope.frame.run;
      if (convertsNative && mode === 'native')
        return name === 'as_bool' && options.undefined !== 'strict'
          ? new PendingBool(str(value))
          : convertNative(name, value);
      return applyFilter(name, name === 'default' || name === 'd' ? value : scope.defined(value), { args, kwargs });
    });
  }
}

/** Evaluates `operand` and then goes on with its value, blaming `node` for what goes wrong. */
function using<T, R>(
  operand: Evaluate<T>,
  { lineno }: { readonly lineno: number },
  next: (value: T, scope: Scope) => MaybeAsync<R>,
): Evaluate<R> {
  function proceed(value: T, scope: Scope): MaybeAsync<R> {
    scope.frame.at = lineno;
    return next(value, scope);
  }
  return (scope) => {
    const value = operand(scope);
    return value instanceof Promise ? value.then((ready) => proceed(ready, scope)) : proceed(value, scope);
  };
}

function nothing(): Value {
  return Object.assign(new Undefined('the result of an `if` without `else`'), { deliberate: true });
}

function capture(body: Execute): Evaluate {
  return (scope) => {
    const output = new Output();
    return after(body(scope.child(), output), (signal) => {
      if (signal) throw signal;
      return output.text;
    });
  };
}

function readAttribute(target: Value, name: string, scope: Scope): MaybeAsync<Value> {
  if (!(target instanceof Loop)) return scope.chains(target) ? target : getAttribute(target, name);
  return after(target.read(name), (value) => (value === undefined ? getAttribute(target, name) : value));
}

function readItem(target: Value, key: Value, scope: Scope): MaybeAsync<Value> {
  if (target instanceof Loop) return readAttribute(target, str(key), scope);
  return scope.chains(target) ? target : getItem(target, key);
}

function toDict(keysAndItems: readonly Value[]): Dict {
  const dict: Dict = new Map();
  for (let index = 0; index < keysAndItems.length; index += 2) {
    dictSet(dict, keysAndItems[index] ?? null, keysAndItems[index + 1] ?? null);
  }
  return dict;
}

function arrange(list: readonly Argument[], values: readonly Value[]): Arguments {
  let args: Value[] = [];
  const kwargs = new Map<string, Value>();
  list.forEach(({ keyword }, index) => {
    const value = values[index] ?? null;
    if (keyword === undefined) args.push(value);
    else if (keyword === '*') args = args.concat(toList(value));
    else if (keyword !== '**') addKeyword(kwargs, keyword, value);
    else for (const [name, item] of mappingOf(value)) addKeyword(kwargs, name, item);
  });
  return { args, kwargs };
}

function mappingOf(value: Value): Dict {
  const dict = asDict(value);
  if (!dict) throw fault(`** needs a mapping, not ${typeName(value)}.`);
  return dict;
}

function addKeyword(kwargs: Map<string, Value>, name: Value, value: Value): void {
  if (typeof name !== 'string') throw fault(`An argument's name must be str, not ${typeName(name)}.`);
  if (kwargs.has(name)) throw fault(`The argument "${name}" is given twice.`);
  kwargs.set(name, value);
}
