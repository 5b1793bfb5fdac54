import { textOf, type Expression, type QualifiedName } from '../../engine/duckdb/scratch-syntax.ts';
import { compilePattern, nameMatches } from './name-pattern.ts';
import { everythingInScope, lookUp, type Scope } from './scope.ts';
import { columnOf, gap, guessedColumn, knownColumn, rowOf, sameName, spread, type Entry, type Table } from './table.ts';
import type { Value } from './value.ts';

type Evaluate = (expression: Expression, scope: Scope) => Value;

/** The columns that `*`, `t.*`, `some_struct.*` or `COLUMNS(...)` stands for. */
export function expandStar(star: Expression, scope: Scope, evaluate: Evaluate): Table {
  const all = columnsUnder(star, scope);
  if (star.expr) return picked(all, star.expr, scope, evaluate);

  const excluded = [...(star.exclude_list ?? []).map((column) => ({ column })), ...(star.qualified_exclude_list ?? [])];
  const replacements = (star.replace_list ?? []).map(({ key, value }) => ({
    name: key,
    value: evaluate(value, scope),
  }));
  const renames = star.rename_list ?? [];
  // A column that is named here exists, so if it isn't known it comes out of a gap.
  const unlisted = [...replacements.map(({ name }) => name), ...renames.map(({ key }) => key.column)].flatMap(
    (name) => {
      const value = knownColumn(all, name) ? undefined : guessedColumn(all, name);
      return value ? [{ name, value }] : [];
    },
  );
  return [...all, ...unlisted]
    .filter((entry) => !excluded.some((name) => isNamed(entry, name)))
    .map((entry) => ({
      name: renames.find(({ key }) => isNamed(entry, key))?.value ?? entry.name,
      value: replacements.find(({ name }) => sameName(name, entry.name))?.value ?? entry.value,
    }));
}

function columnsUnder({ relation_name: qualifier }: Expression, scope: Scope): Table {
  if (qualifier === undefined) return scope.sources.columns;
  const table = scope.sources.tables.find(({ name }) => sameName(name, qualifier));
  return table?.columns ?? spread(lookUp(scope, [qualifier]) ?? everythingInScope(scope));
}

function isNamed(entry: Entry, { table, column }: QualifiedName): boolean {
  return (
    sameName(entry.name, column) && (table === undefined || entry.owner === undefined || sameName(entry.owner, table))
  );
}

/** By the argument of `COLUMNS`: a pattern, a list of names, or a lambda, which DuckDB has put in a `list_filter`. */
function picked(all: Table, selector: Expression, scope: Scope, evaluate: Evaluate): Table {
  const pattern = textOf(selector);
  if (pattern !== undefined) {
    const expression = compilePattern(pattern);
    return matching(all, (name) => expression?.test(name));
  }
  const operands = selector.children ?? [];
  const names = operands.flatMap((operand) => textOf(operand) ?? []);
  if (selector.function_name === 'list_value' && names.length === operands.length) {
    const known = all.filter((entry) => names.some((name) => sameName(entry.name, name)));
    const others = names.filter((name) => !knownColumn(known, name));
    return [...known, ...others.map((name) => ({ name, value: columnOf(all, name) ?? everythingInScope(scope) }))];
  }
  const [star, lambda] = operands;
  const condition = lambda?.expr;
  if (selector.function_name !== 'list_filter' || star?.class !== 'STAR' || !condition) return [gap(rowOf(all))];
  return matching(expandStar(star, scope, evaluate), (name) => nameMatches(condition, name));
}

/** A column for which `test` has no answer may or may not be there, so it becomes a gap. */
export function matching(columns: Table, test: (name: string) => boolean | undefined): Table {
  return columns.flatMap((entry) => {
    const matches = entry.name ? test(entry.name) : undefined;
    if (matches === undefined) return [gap(rowOf([entry]))];
    return matches ? [entry] : [];
  });
}
