import { after, mapInTurn, rescue } from '../maybe-async.ts';
import type { Body, Callable, Expression, NodeOf, Statement } from '../syntax/ast.ts';
import { BREAK, catchSignal, CONTINUE, Signal } from '../values/control.ts';
import { str } from '../values/repr.ts';
import { truthy, type Value } from '../values/value.ts';
import { ExpressionCompiler } from './expressions.ts';
import { Loop } from './loop.ts';
import { Macro, type CompiledMacro } from './macro.ts';
import type { Execute, Output } from './output.ts';
import type { Scope } from './scope.ts';

const expressions = new ExpressionCompiler(compileBody);
const compiledMacros = new WeakMap<Callable, CompiledMacro>();

/** Compiled at its first use, and once. */
export function compiledMacro(callable: Callable): CompiledMacro {
  let code = compiledMacros.get(callable);
  if (!code) compiledMacros.set(callable, (code = expressions.compileMacro(callable)));
  return code;
}

export function compileBody(body: Body): Execute {
  const statements = body.map(compileStatement);
  function runFrom(start: number, scope: Scope, output: Output): ReturnType<Execute> {
    for (let index = start; index < statements.length; index++) {
      const signal = statements[index]?.(scope, output);
      if (signal instanceof Promise) return signal.then((ready) => ready ?? runFrom(index + 1, scope, output));
      if (signal) return signal;
    }
    return undefined;
  }
  return (scope, output) => runFrom(0, scope, output);
}

function compileStatement(node: Statement): Execute {
  switch (node.typename) {
    case 'Output':
      return compileOutput(node);
    case 'If': {
      const [body, otherwise] = [compileBody(node.body), compileBody(node.else_)];
      return withValue(node.cond, node, (holds, scope, output) => (truthy(holds) ? body : otherwise)(scope, output));
    }
    case 'Loop':
      return compileLoop(node);
    case 'Set':
      return withValue(node.value, node, (value, scope) => scope.assign(node.targets, value));
    case 'With':
      return compileWith(node);
    case 'Do':
      return withValue(node.value, node, () => undefined);
    case 'Break':
      return () => BREAK;
    case 'Continue':
      return () => CONTINUE;
    case 'Definition':
      return (scope) => scope.assign(node.callable.name, Macro.within(scope, compiledMacro(node.callable)));
    case 'Snapshot':
    case 'Docs':
      return compileBody(node.body);
  }
}

/** A statement that evaluates `expression` and then uses its value. */
function withValue(
  expression: Expression,
  { lineno }: Statement,
  use: (value: Value, scope: Scope, output: Output) => ReturnType<Execute>,
): Execute {
  const returned = returnedBy(expression);
  const evaluate = expressions.compile(returned ?? expression);
  if (returned) return (scope) => after(evaluate(scope), (value) => new Signal(value));
  const execute: Execute = (scope, output) =>
    after(evaluate(scope), (value) => {
      scope.frame.at = lineno;
      return use(value, scope, output);
    });
  // A `break` inside captured text has to be thrown out of its expression, and goes on from here as usual.
  return capturesText(expression) ? (scope, output) => rescue(() => execute(scope, output), catchSignal) : execute;
}

/** The `x` of a plain `return(x)`, which can end its macro without the cost of throwing. */
function returnedBy(node: Expression): Expression | undefined {
  if (node.typename !== 'FunCall' || node.name.typename !== 'Symbol' || node.name.value !== 'return') return undefined;
  const [only] = node.args;
  return node.args.length === 1 && only?.keyword === undefined ? only?.value : undefined;
}

function capturesText(node: Expression | undefined): boolean {
  return node?.typename === 'Filter' ? capturesText(node.args[0]?.value) : node?.typename === 'Capture';
}

function compileOutput(node: NodeOf<'Output'>): Execute {
  const [child] = node.children;
  const { lineno } = node;
  if (child.typename !== 'TemplateData') {
    return withValue(child, node, (value, scope, output) => output.write(str(scope.defined(value)), lineno, value));
  }
  const text = child.value;
  return (scope, output) => {
    scope.frame.at = lineno;
    output.write(text, lineno);
    return undefined;
  };
}

function compileLoop(node: NodeOf<'Loop'>): Execute {
  const code = {
    offset: node.lineno,
    target: node.target,
    filter: node.filter ? expressions.compile(node.filter) : undefined,
    recursive: node.recursive,
    body: compileBody(node.body),
    otherwise: compileBody(node.else_),
  };
  return withValue(node.items, node, (items, scope, output) => new Loop(code, scope, items).run(output));
}

function compileWith(node: NodeOf<'With'>): Execute {
  const bindings = node.bindings.map(([target, value]) => ({ target, evaluate: expressions.compile(value) }));
  const body = compileBody(node.body);
  return (outer, output) => {
    const scope = outer.child();
    const bound = mapInTurn(bindings, ({ target, evaluate }) =>
      after(evaluate(outer), (value) => scope.assign(target, value)),
    );
    return after(bound, () => body(scope, output));
  };
}
