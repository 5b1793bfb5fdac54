import type { Location } from '../../diagnostics/location.ts';
import { expressionsIn, type Expression } from '../../engine/duckdb/scratch-syntax.ts';
import { aggregateKind, applyFunction, jsonPart, lambdaKind } from './functions.ts';
import { everythingInScope, lookUp, type Scope } from './scope.ts';
import { itemShape } from './shape.ts';
import { expandStar } from './star.ts';
import { columnAt, everythingIn, rowOf } from './table.ts';
import { anyOf, blend, CONSTANT, withShape, type Value } from './value.ts';

/** DuckDB's parser takes these for columns. */
const KEYWORD_VALUE =
  /^(?:current_(?:date|time|timestamp|catalog|schema|role|user)|localtime(?:stamp)?|(?:session_)?user)$/i;

/** What an expression is made of. */
export function evaluate(expression: Expression, scope: Scope): Value {
  if (scope.aggregate === 'sum' && isCondition(expression)) {
    return blend([evaluate(expression, { ...scope, aggregate: undefined })], 'indirect');
  }
  switch (expression.class) {
    case 'CONSTANT':
      return CONSTANT;
    case 'COLUMN_REF':
    case 'POSITIONAL_REFERENCE':
    case 'STAR':
      return takenUp(reference(expression, scope), expression, scope);
    case 'FUNCTION':
    case 'WINDOW':
    case 'OPERATOR':
      return call(expression, scope);
    case 'CASE':
      return choice(expression, scope);
    case 'CAST':
      return cast(expression, scope);
    case 'SUBQUERY':
      return subquery(expression, scope);
    case 'LAMBDA': {
      // Anywhere but in a list function, `->` reads JSON.
      const operands = [expression.lhs, expression.expr].filter((operand) => operand !== undefined);
      return jsonPart(evaluateAll(operands, scope), operands);
    }
    default:
      return blend(evaluateAll(expressionsIn(expression), scope));
  }
}

export function evaluateAll(expressions: readonly Expression[], scope: Scope): Value[] {
  return expressions.map((expression) => evaluate(expression, scope));
}

/** Masks apply to references alone: an operator that a mask wrote may also bind what stands beside the mask. */
export function takenUp(value: Value, reference: Expression, { catalog }: Scope): Value {
  if (catalog.isMasked(reference)) return blend([value], 'masked');
  const at = (): Location => catalog.locate(reference);
  // A column's name is a better place to point at than a star that it passes later.
  return {
    ...value,
    inputs: value.inputs.map((input) => (reference.class === 'STAR' && input.at ? input : { ...input, at })),
  };
}

function reference(expression: Expression, scope: Scope): Value {
  const { column_names: parts, index } = expression;
  if (index !== undefined) return columnAt(scope.sources.columns, index - 1);
  if (parts) return lookUp(scope, parts) ?? (isNoColumn(parts, scope) ? CONSTANT : everythingInScope(scope));
  return (expression.columns && scope.starred) || rowOf(expandStar(expression, scope, evaluate));
}

function isNoColumn(parts: readonly string[], { catalog }: Scope): boolean {
  return KEYWORD_VALUE.test(parts.join('.')) || parts.some((part) => catalog.isMissing(part));
}

function isCondition({ class: kind, type, function_name: name = '' }: Expression): boolean {
  return kind === 'CONJUNCTION' || /^COMPARE_|^OPERATOR_(?:IS_|NOT$)/.test(type) || /^!?~~/.test(name);
}

function call(expression: Expression, outer: Scope): Value {
  const name = (expression.function_name ?? expression.type).toLowerCase();
  if (name === 'operator_unpack')
    return blend(evaluateAll(expression.children ?? [], { ...outer, starred: undefined }));
  const scope = { ...outer, aggregate: aggregateKind(name) ?? outer.aggregate };
  const written = [...receiverOf(expression, scope), ...(expression.children ?? [])];
  const kind = lambdaKind(name);
  if (kind && written[1]?.class === 'LAMBDA') return listFunction(kind, written, scope);

  const result = applyFunction(name, evaluateAll(written, scope), written);
  const fallback = expression.default_expr ? [expression.default_expr] : [];
  // What remains is FILTER, ORDER BY, PARTITION BY and the frame.
  const clauses = expressionsIn(expression).filter((inner) => !written.includes(inner) && !fallback.includes(inner));
  return anyOf([result, ...evaluateAll(fallback, scope), blend(evaluateAll(clauses, scope), 'indirect')]);
}

/** The `t.name` of `t.name.lower()`, which is the first argument. */
function receiverOf({ catalog, schema, query_location }: Expression, scope: Scope): Expression[] {
  if (schema === undefined || schema === 'main') return [];
  const parts = catalog === undefined ? [schema] : [catalog, schema];
  return lookUp(scope, parts) ? [{ class: 'COLUMN_REF', type: 'COLUMN_REF', column_names: parts, query_location }] : [];
}

function listFunction(kind: 'transform' | 'filter' | 'reduce', written: readonly Expression[], scope: Scope): Value {
  const [list = CONSTANT, ...initial] = evaluateAll(written.toSpliced(1, 1), scope);
  const { lhs, expr: body } = written[1] ?? {};
  const item = kind === 'reduce' ? blend([list, ...initial]) : withShape(list, itemShape(list.shape));
  const parameters = new Map(scope.parameters);
  for (const [position, parameter] of (lhs?.children ?? [lhs]).entries()) {
    const isIndex = position === (kind === 'reduce' ? 2 : 1);
    parameters.set(parameter?.column_names?.[0]?.toLowerCase() ?? '', isIndex ? CONSTANT : item);
  }
  const result = body ? evaluate(body, { ...scope, parameters }) : item;
  if (kind === 'reduce') return blend([item, result]);
  if (kind === 'filter') return anyOf([list, blend([result], 'indirect')]);
  return withShape(anyOf([result, blend([list], 'indirect')]), { kind: 'list', item: result.shape });
}

function choice({ case_checks: checks = [], else_expr: otherwise }: Expression, scope: Scope): Value {
  const conditions = checks.map((check) => evaluate(check.when_expr, scope));
  const results = evaluateAll([...checks.map((check) => check.then_expr), ...(otherwise ? [otherwise] : [])], scope);
  const isGuard =
    checks.length === 1 && otherwise?.value?.is_null === true && isAbout(blend(conditions), anyOf(results));
  return anyOf([...results, blend(conditions, scope.aggregate || isGuard ? 'indirect' : 'value')]);
}

/** As in `case when json_valid(line) then line end`, which only filters, and keeps the parts of `line` apart. */
function isAbout(condition: Value, result: Value): boolean {
  const keys = new Set(
    result.inputs.filter(({ flow }) => flow === 'value').map(({ table, from }) => JSON.stringify([table, from])),
  );
  return condition.inputs.every(
    ({ table, from, flow }) => flow === 'indirect' || keys.has(JSON.stringify([table, from])),
  );
}

/** Structs are cast field by field, by name. The parser knows JSON only as a name that it hasn't looked up. */
function cast(expression: Expression, scope: Scope): Value {
  const value = expression.child ? evaluate(expression.child, scope) : CONSTANT;
  const keepsFields = /"(?:STRUCT|json)"/i.test(JSON.stringify(expression.cast_type));
  return keepsFields ? withShape(value, undefined) : blend([value]);
}

function subquery({ subquery: statement, subquery_type: kind, child }: Expression, scope: Scope): Value {
  if (!statement) return everythingInScope(scope);
  const columns = scope.query(statement.node, scope);
  // `exists` and `in` are joins. The select list of `exists` isn't even read.
  if (kind === 'EXISTS' || kind === 'NOT_EXISTS') return blend([everythingIn(columns)], 'indirect');
  if (child) return blend([evaluate(child, scope), blend([everythingIn(columns)], 'indirect')]);
  return columns.length === 1 ? columnAt(columns, 0) : everythingIn(columns);
}
