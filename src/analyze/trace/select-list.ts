import {
  walk,
  type Call,
  type Columns,
  type Expression,
  type Name,
  type SelectItem,
  type Star,
} from '../../sql/index.ts';
import { traceExpression, traceExpressions, traceReference } from './expression.ts';
import { literalText } from './functions.ts';
import { compilePattern, nameMatches } from './name-pattern.ts';
import { definedBy, takenUp, type TraceScope } from './scope.ts';
import { expandStar, matching } from './star.ts';
import { columnAt, gap, isGap, spread, type TracedColumn, type TracedTable } from './table.ts';
import { blend, computed, withShape, type TracedValue } from './value.ts';

/** Also gives the scope after the list, in which all its aliases are visible. */
export function traceSelectList(
  items: readonly SelectItem[],
  outer: TraceScope,
): { columns: TracedTable; scope: TraceScope } {
  const aliases = new Map<string, TracedColumn>();
  const scope = { ...outer, aliases };
  const columns = items.flatMap((item) => {
    const own = traceItem(item, scope);
    const [only] = own;
    if (item.alias && only && own.length === 1) aliases.set(item.alias.text.toLowerCase(), only);
    return own;
  });
  return { columns, scope };
}

type Item = Pick<SelectItem, 'expression'> & Partial<Pick<SelectItem, 'alias' | 'columnAliases'>>;

/** The columns that one item of a select list gives. */
export function traceItem({ expression, alias, columnAliases = [] }: Item, scope: TraceScope): TracedTable {
  const starred = traceStarred(expression, alias?.text, scope);
  if (starred) return starred;
  if (expression.kind === 'call' && (columnAliases.length > 0 || isGenerator(expression, scope))) {
    return traceRows(expression, alias ? [alias] : columnAliases, scope);
  }
  const column = (): TracedColumn => ({
    ...(expression.kind === 'column'
      ? traceReference(expression, scope)
      : { name: '', value: traceComputed(expression, scope) }),
    ...(alias && definedBy(alias, scope)),
  });
  const isUnnest = expression.kind === 'call' && /^un(?:nest|list)$/i.test(expression.name.text);
  return (isUnnest ? unnested(expression, alias?.text, scope) : undefined) ?? [column()];
}

function traceComputed(expression: Expression, scope: TraceScope): TracedValue {
  const value = traceExpression(expression, scope);
  if (!scope.catalog.isLibraryMask(expression)) return value;
  return { ...value, inputs: value.inputs.map((input) => ({ ...input, isMaskOutput: true })) };
}

export function isGenerator({ name }: Call, { catalog }: TraceScope): boolean {
  return catalog.semantics.generators.has(name.text.toLowerCase());
}

/** The columns of a function that gives rows in Spark, where a query has an alias for each of them or for none. */
export function traceRows(call: Call, aliases: readonly Name[], scope: TraceScope): TracedTable {
  const rule = scope.catalog.semantics.generators.get(call.name.text.toLowerCase());
  const columns = rule
    ? rule(traceExpressions(call.args, scope), call.args, aliases.length)
    : [gap(blend([traceExpression(call, scope)]))];
  if (aliases.length === 0) return columns;
  return aliases.map((alias, position) => ({ ...definedBy(alias, scope), value: columnAt(columns, position) }));
}

/** Undefined unless the item is a star, a filtered star, or is repeated for each of `COLUMNS(...)`. */
function traceStarred(item: Expression, alias: string | undefined, scope: TraceScope): TracedTable | undefined {
  const filtered = filteredStar(item);
  const star = filtered ?? (item.kind === 'star' ? item : findColumnsCall(item));
  if (!star) return undefined;
  const all = expandStar(star, scope, traceExpression).map((column) => ({
    ...column,
    value: takenUp(column.value, star, scope, true),
  }));
  const isPlain = filtered !== undefined || item === star;
  const pattern = star.kind === 'columns' ? literalText(star.selector) : undefined;
  return (filtered ? matching(all, (name) => nameMatches(item, name)) : all).map((column) => {
    if (isPlain && alias === undefined) return column;
    const value = isPlain ? column.value : traceExpression(item, { ...scope, starred: column.value });
    if (isGap(column)) return gap(blend([value]));
    if (alias === undefined || !column.name) return { ...column, value };
    return { name: filledIn(alias, column.name, pattern), value };
  });
}

/** In the alias of a star, `\0` is the column's name and `\1` the first group of the pattern. */
function filledIn(alias: string, name: string, pattern = ''): string {
  const groups = compilePattern(pattern)?.exec(name) ?? [];
  return alias.replace(/\\(\d)/g, (_, group: string) => (group === '0' ? name : groups[Number(group)]) ?? '');
}

/** The star of `* LIKE 'a%'` or `* NOT SIMILAR TO 'a.*'`. */
function filteredStar(item: Expression): Star | undefined {
  if (item.kind === 'unary') return item.operator === 'not' ? filteredStar(item.operand) : undefined;
  const subject = item.kind === 'like' ? item.operand : item.kind === 'binary' ? item.left : undefined;
  return subject?.kind === 'star' ? subject : undefined;
}

/** A `COLUMNS(...)` that repeats its expression. One that is unpacked with `*` gives arguments instead. */
function findColumnsCall(item: Expression): Columns | undefined {
  let found: Columns | undefined;
  walk(item, (node) => {
    if (node.kind === 'columns') found ??= node;
    return !found && node.kind !== 'subquery' && !(node.kind === 'unary' && node.operator === 'unpack');
  });
  return found;
}

/** `unnest` of a struct gives a column for each field. Undefined where it gives one column, as it does of a list. */
function unnested(call: Call, alias: string | undefined, scope: TraceScope): TracedTable | undefined {
  const [argument, ...options] = call.args;
  // In `a.unnest()`, the argument stands before the dot.
  if (!argument || call.qualifier.length > 0) return [gap(blend([traceExpression(call, scope)]))];
  const value = traceExpression(argument, scope);
  if (options.length > 0) {
    const isRecursive = options.every(
      (option) => option.kind === 'named' && option.name.text.toLowerCase() === 'recursive' && isTrue(option.value),
    );
    return isRecursive ? flattened(alias ?? '', value) : [gap(blend([value]))];
  }
  if (value.shape?.kind === 'struct') return spread(value);
  // Only a list's one column has a use for an alias. Without one, each column may be a field or the item itself.
  return value.shape?.kind === 'list' || alias !== undefined ? undefined : [gap(blend([value]))];
}

function isTrue(option: Expression): boolean {
  return option.kind === 'literal' && (option.value === 'true' || option.value === '1');
}

function flattened(name: string, value: TracedValue): TracedTable {
  if (value.shape?.kind === 'list') return flattened(name, withShape(computed(value), value.shape.item));
  if (value.shape?.kind === 'struct') return structFlattened(value);
  return value.shape ? [{ name, value }] : [gap(blend([value]))];
}

/** Lists inside a struct stay lists. */
function structFlattened(struct: TracedValue): TracedTable {
  return spread(struct).flatMap((field) =>
    field.value.shape?.kind === 'struct' ? structFlattened(field.value) : [field],
  );
}
