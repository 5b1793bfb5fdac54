import { childrenOf, type Cast, type ColumnReference, type Expression, type Subquery } from '../../sql/index.ts';
import { traceCall, traceChoice, traceComprehension } from './call.ts';
import { jsonPart, listOfAny, packed, subscripted } from './functions.ts';
import { everythingInScope, resolveName, takenUp, type TraceScope } from './scope.ts';
import { expandStar } from './star.ts';
import { columnAt, everythingIn, rowOf, type TracedColumn } from './table.ts';
import { blend, computed, CONSTANT, converted, structField, type TracedValue } from './value.ts';

/** What an expression is made of. */
export function traceExpression(expression: Expression, scope: TraceScope): TracedValue {
  if (scope.aggregate === 'sum' && isCondition(expression)) {
    return blend([traceExpression(expression, { ...scope, aggregate: undefined })], 'indirect');
  }
  const all = (operands: readonly Expression[]): TracedValue[] => traceExpressions(operands, scope);
  switch (expression.kind) {
    case 'literal':
    case 'parameter':
      return CONSTANT;
    case 'column':
      return traceReference(expression, scope).value;
    case 'position':
      return takenUp(columnAt(scope.from.columns, expression.position - 1), expression, scope);
    case 'star':
    case 'columns': {
      const starred = expression.kind === 'columns' ? scope.starred : undefined;
      return takenUp(starred ?? rowOf(expandStar(expression, scope, traceExpression)), expression, scope, true);
    }
    case 'call':
      return traceCall(expression, scope, traceExpression);
    case 'comprehension':
      return traceComprehension(expression, scope, traceExpression);
    case 'case': {
      const { operand, branches, otherwise } = expression;
      const conditions = [...(operand ? [operand] : []), ...branches.map(({ condition }) => condition)];
      const results = branches.map(({ result }) => result);
      return traceChoice({ conditions, results, otherwise }, scope, traceExpression);
    }
    case 'cast':
      return converted(traceExpression(expression.operand, scope), keepsFields(expression, scope));
    case 'subquery':
      return traceSubquery(expression, scope);
    case 'named':
      return traceExpression(expression.value, scope);
    case 'list':
      return listOfAny(all(expression.items));
    case 'struct':
      return packed(all(expression.items), expression.items);
    case 'field':
      return structField(traceExpression(expression.operand, scope), expression.name.text);
    case 'subscript':
      return subscripted(all([expression.operand, expression.index]), [expression.operand, expression.index]);
    case 'binary': {
      const operands = [expression.left, expression.right];
      return /^->>?$/.test(expression.operator) ? jsonPart(all(operands), operands) : blend(all(operands));
    }
    case 'in':
      return traceMembership(expression.operand, expression.among, scope);
    case 'quantified':
      return traceMembership(expression.left, expression.right, scope);
    case 'unary': {
      const starred = expression.operator === 'unpack' ? undefined : scope.starred;
      return blend([traceExpression(expression.operand, { ...scope, starred })]);
    }
    default:
      // The remaining kinds have only expressions under them.
      return blend(all(childrenOf(expression) as Expression[]));
  }
}

export function traceExpressions(expressions: readonly Expression[], scope: TraceScope): TracedValue[] {
  return expressions.map((expression) => traceExpression(expression, scope));
}

/** The parser takes these for columns. */
const KEYWORD_VALUE =
  /^(?:current_(?:date|time|timestamp|catalog|schema|role|user)|localtime(?:stamp)?|(?:session_)?user|grouping__id|_metadata\..*)$/i;

export function traceReference(reference: ColumnReference, scope: TraceScope): TracedColumn {
  const { path } = reference;
  const { value, definitions } = resolveName(scope, path) ?? { value: unresolved(reference, scope) };
  return { name: path.at(-1)?.text, value: takenUp(value, reference, scope), definitions };
}

function unresolved({ path }: ColumnReference, scope: TraceScope): TracedValue {
  if (KEYWORD_VALUE.test(path.map(({ text }) => text).join('.'))) return CONSTANT;
  if (!path.some((name) => scope.catalog.isNoColumn(name))) return everythingInScope(scope);
  // It may still be the name that the database makes up for an expression.
  const unnamed: TracedColumn[] = [];
  for (let level: TraceScope | undefined = scope; level; level = level.outer) {
    unnamed.push(...level.from.columns.filter(({ name }) => name === ''));
  }
  return everythingIn(unnamed);
}

const COMPARISON = /^(?:[<>]=?|<>|=|is .*|!?~~.*)$/;

function isCondition(expression: Expression): boolean {
  if (expression.kind === 'binary') return COMPARISON.test(expression.operator);
  if (expression.kind === 'unary') return expression.operator === 'not';
  return ['logical', 'is', 'like', 'between', 'in', 'quantified'].includes(expression.kind);
}

function keepsFields({ type }: Cast, { catalog }: TraceScope): boolean {
  let item = type;
  while (item.name === 'array' && item.members[0]) item = item.members[0];
  return catalog.semantics.pairsFieldsByName && ['struct', 'row', 'json', 'variant'].includes(item.name);
}

/** With a subquery, `in` is a join. */
function traceMembership(sought: Expression, among: Expression, scope: TraceScope): TracedValue {
  const candidates = blend([traceExpression(among, scope)], among.kind === 'subquery' ? 'indirect' : 'value');
  return blend([traceExpression(sought, scope), candidates]);
}

function traceSubquery({ form, query }: Subquery, scope: TraceScope): TracedValue {
  const columns = scope.query(query, scope);
  // The select list of `exists` isn't even read.
  if (form === 'exists') return blend([everythingIn(columns)], 'indirect');
  const value = columns.length === 1 ? columnAt(columns, 0) : everythingIn(columns);
  return form === 'array' ? listOfAny([value]) : computed(value);
}
