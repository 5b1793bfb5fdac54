import { expressionsIn, textOf, type Expression } from '../../engine/duckdb/scratch-syntax.ts';
import { evaluate, takenUp } from './expression.ts';
import { compilePattern, nameMatches } from './name-pattern.ts';
import type { Scope } from './scope.ts';
import { expandStar, matching } from './star.ts';
import { gap, isGap, spread, type Entry, type Table } from './table.ts';
import { blend, withShape, type Value } from './value.ts';

export function selectList(items: readonly Expression[], outer: Scope): Table {
  const aliases = new Map<string, Value>();
  const scope = { ...outer, aliases };
  return items.flatMap((item) => {
    const columns = expandItem(item, scope);
    if (item.alias !== undefined && columns.length === 1 && columns[0]) {
      aliases.set(item.alias.toLowerCase(), columns[0].value);
    }
    return columns;
  });
}

/** The columns that one item of a select list gives. */
export function expandItem(item: Expression, scope: Scope): Table {
  const filtered = filteredStar(item);
  if (filtered) return matching(starColumns(filtered, scope), (name) => nameMatches(item, name));
  const star = item.class === 'STAR' ? item : findColumnsCall(item);
  if (star) return starColumns(star, scope).map((column) => repeatFor(column, item, star, scope));
  if (/^un(?:nest|list)$/i.test(item.function_name ?? '')) return unnested(item, scope);
  return [{ name: item.alias ?? item.column_names?.at(-1) ?? '', value: evaluate(item, scope) }];
}

function starColumns(star: Expression, scope: Scope): Table {
  return expandStar(star, scope, evaluate).map(({ name, value }) => ({ name, value: takenUp(value, star, scope) }));
}

/** The star of `* LIKE 'a%'` or `* NOT SIMILAR TO 'a.*'`. */
function filteredStar({ type, function_name: name = '', children: [first] = [] }: Expression): Expression | undefined {
  if (first && type === 'OPERATOR_NOT') return filteredStar(first);
  return first?.class === 'STAR' && !first.columns && /~~|like_escape$|^regexp_full_match$/.test(name)
    ? first
    : undefined;
}

/** A `COLUMNS(...)` that repeats its expression. One that is unpacked with `*` gives arguments instead. */
function findColumnsCall(expression: Expression): Expression | undefined {
  if (expression.class === 'STAR') return expression.columns ? expression : undefined;
  if (expression.type === 'OPERATOR_UNPACK') return undefined;
  return expressionsIn(expression).map(findColumnsCall).find(Boolean);
}

function repeatFor(column: Entry, item: Expression, star: Expression, scope: Scope): Entry {
  const value = item === star ? column.value : evaluate(item, { ...scope, starred: column.value });
  if (isGap(column)) return gap(item === star && item.alias === undefined ? value : blend([value]));
  if (item.alias === undefined || !column.name) return { name: column.name, value };
  const groups = compilePattern(textOf(star.expr) ?? '')?.exec(column.name) ?? [];
  const name = item.alias.replace(
    /\\(\d)/g,
    (_, group: string) => (group === '0' ? column.name : groups[Number(group)]) ?? '',
  );
  return { name, value };
}

/** `unnest` of a list gives one column, and of a struct one for each field. */
function unnested(item: Expression, scope: Scope): Table {
  const [argument, ...options] = item.children ?? [];
  const value = evaluate(argument ?? item, scope);
  const deep = options.length > 0;
  if (deep && options.every(({ alias }) => alias === 'recursive') && value.shape)
    return flattened(item.alias ?? '', value);
  if (value.shape?.kind === 'struct' && !deep) return spread(value);
  if (value.shape?.kind === 'list' && !deep) return [{ name: item.alias ?? '', value: evaluate(item, scope) }];
  if (deep) return [gap(blend([value]))];
  // Only a list's one column has a use for an alias. Without one, each column may be a field or the item itself.
  return [item.alias === undefined ? gap(blend([value])) : { name: item.alias, value: evaluate(item, scope) }];
}

function flattened(name: string, value: Value): Table {
  if (value.shape?.kind === 'list') return flattened(name, withShape(value, value.shape.item));
  return value.shape?.kind === 'struct'
    ? structFlattened(value)
    : value.shape
      ? [{ name, value }]
      : [gap(blend([value]))];
}

/** Lists inside a struct stay lists. */
function structFlattened(struct: Value): Table {
  return spread(struct).flatMap((field) =>
    field.value.shape?.kind === 'struct' ? structFlattened(field.value) : [field],
  );
}
