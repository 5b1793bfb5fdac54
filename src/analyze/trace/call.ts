import type { Call, Comprehension, Expression, Lambda, Name, Window } from '../../sql/index.ts';
import { aggregateKind, itemOfList } from './functions.ts';
import { everythingInScope, resolveName, type TraceScope } from './scope.ts';
import { sameName } from './table.ts';
import { anyOf, blend, computed, CONSTANT, withShape, type ColumnInput, type TracedValue } from './value.ts';

/** Passed in by `traceExpression`, whose own work this is a part of. */
export type ExpressionTracer = (expression: Expression, scope: TraceScope) => TracedValue;

export function traceCall(call: Call, outer: TraceScope, trace: ExpressionTracer): TracedValue {
  const name = call.name.text.toLowerCase();
  const scope = { ...outer, aggregate: aggregateKind(name) ?? outer.aggregate };
  const all = (expressions: readonly Expression[]): TracedValue[] => expressions.map((each) => trace(each, scope));
  const written = argumentsOf(call, scope);
  const [first, second, third] = written;
  if (name === 'if' && first && second && written.length === 3) {
    return traceChoice({ conditions: [first], results: [second], otherwise: third }, scope, trace);
  }
  // Spark's way to name a column by a string.
  if (name === 'identifier') return everythingInScope(scope);
  if (written.some(({ kind }) => kind === 'lambda')) return traceHigherOrder(name, written, scope, trace);

  const values = all(written);
  const result = scope.catalog.semantics.functions.get(name)?.(values, written) ?? blend(values);
  const order = all(call.orderBy.map(({ expression }) => expression));
  // In `mode() within group (order by x)`, x is what is aggregated.
  const aggregatesOrder = call.withinGroup && name !== 'listagg' && name !== 'string_agg';
  const steering = all([...(call.filter ? [call.filter] : []), ...windowKeys(call.over, scope.windows ?? [])]);
  return anyOf([result, blend(order, aggregatesOrder ? 'value' : 'indirect'), blend(steering, 'indirect')]);
}

const TAKES_UNIT = /^(?:(?:date_?|timestamp|time)(?:add|diff))$/i;

/** The arguments that are values. They include the `t.name` of `t.name.lower()`, and not the star of `count(*)`. */
function argumentsOf({ name, qualifier, args, start }: Call, scope: TraceScope): readonly Expression[] {
  if (args[0]?.kind === 'star' && sameName(name.text, 'count')) return [];
  if (scope.catalog.semantics.bareUnits && args.length === 3 && TAKES_UNIT.test(name.text)) return args.slice(1);
  const last = qualifier.at(-1);
  if (!last || !resolveName(scope, qualifier)) return args;
  return [{ kind: 'column', path: qualifier, start, end: last.end }, ...args];
}

function windowKeys(window: Window | undefined, named: readonly Window[]): Expression[] {
  if (!window) return [];
  const { base, partitionBy, orderBy, frame } = window;
  const inherited = named.find(({ name }) => sameName(base?.text, name?.text));
  const others = named.filter((other) => other !== inherited);
  return [
    ...windowKeys(inherited, others),
    ...partitionBy,
    ...orderBy.map(({ expression }) => expression),
    ...[frame?.from.distance, frame?.to?.distance].filter((distance) => distance !== undefined),
  ];
}

interface Choice {
  readonly conditions: readonly Expression[];
  readonly results: readonly Expression[];
  readonly otherwise: Expression | undefined;
}

/** A `case`, or `if`. */
export function traceChoice(choice: Choice, scope: TraceScope, trace: ExpressionTracer): TracedValue {
  const { conditions, results, otherwise } = choice;
  const condition = blend(conditions.map((each) => trace(each, scope)));
  const result = anyOf([...results, ...(otherwise ? [otherwise] : [])].map((each) => trace(each, scope)));
  const isNullOtherwise = !otherwise || (otherwise.kind === 'literal' && otherwise.type === 'null');
  const isGuard = results.length === 1 && isNullOtherwise && isAbout(condition, result);
  return computed(anyOf([result, blend([condition], scope.aggregate || isGuard ? 'indirect' : 'value')]));
}

/** As in `case when json_valid(line) then line end`, which only filters, and keeps the parts of `line` apart. */
function isAbout(condition: TracedValue, result: TracedValue): boolean {
  const keyOf = ({ table, from }: ColumnInput): string => JSON.stringify([table, from]);
  const keys = new Set(result.inputs.filter(({ flow }) => flow === 'value').map(keyOf));
  return condition.inputs.every((input) => input.flow === 'indirect' || keys.has(keyOf(input)));
}

/** In a function of which nothing more is known, each parameter of a lambda may be any part of any other argument. */
function traceHigherOrder(
  name: string,
  written: readonly Expression[],
  scope: TraceScope,
  trace: ExpressionTracer,
): TracedValue {
  const lambdas = written.filter((each): each is Lambda => each.kind === 'lambda');
  const values = written.filter(({ kind }) => kind !== 'lambda').map((each) => trace(each, scope));
  const verb = /^(?:list_|array_)?(transform|apply|filter)$/.exec(name)?.[1];
  const [list, lambda] = [values[0], lambdas[0]];
  if (verb && list && lambda && written.length === 2) {
    const body = trace(lambda.body, withItem(scope, lambda.parameters, list));
    return verb === 'filter' ? filtered(list, body) : transformed(list, body);
  }
  const any = blend(values);
  const bodies = lambdas.map(({ parameters, body }) =>
    trace(
      body,
      withParameters(scope, parameters, () => any),
    ),
  );
  return blend([any, ...bodies]);
}

export function traceComprehension(
  { source, parameters, condition, result }: Comprehension,
  scope: TraceScope,
  trace: ExpressionTracer,
): TracedValue {
  const list = trace(source, scope);
  const inner = withItem(scope, parameters, list);
  return transformed(condition ? filtered(list, trace(condition, inner)) : list, trace(result, inner));
}

function filtered(list: TracedValue, condition: TracedValue): TracedValue {
  return computed(anyOf([list, blend([condition], 'indirect')]));
}

function transformed(list: TracedValue, item: TracedValue): TracedValue {
  return withShape(computed(anyOf([item, blend([list], 'indirect')])), { kind: 'list', item: item.shape });
}

/** The parameters are an item of the list, and its position. */
function withItem(scope: TraceScope, names: readonly Name[], list: TracedValue): TraceScope {
  return withParameters(scope, names, (index) => (index === 0 ? itemOfList(list) : CONSTANT));
}

function withParameters(
  scope: TraceScope,
  names: readonly Name[],
  valueAt: (index: number) => TracedValue,
): TraceScope {
  const parameters = new Map(scope.parameters);
  for (const [index, { text }] of names.entries()) parameters.set(text.toLowerCase(), valueAt(index));
  return { ...scope, parameters };
}
