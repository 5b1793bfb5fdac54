import type { Columns, Expression, Name, Star } from '../../sql/index.ts';
import type { ExpressionTracer } from './call.ts';
import { literalText } from './functions.ts';
import { compilePattern, nameMatches } from './name-pattern.ts';
import { definedBy, everythingInScope, resolveName, type TraceScope } from './scope.ts';
import {
  columnNamed,
  gap,
  guessedColumn,
  knownColumn,
  rowOf,
  sameName,
  spread,
  type TracedColumn,
  type TracedTable,
} from './table.ts';

/** The columns that `*`, `t.*`, `some_struct.*` or `COLUMNS(...)` stands for. */
export function expandStar(star: Star | Columns, scope: TraceScope, trace: ExpressionTracer): TracedTable {
  if (star.kind === 'columns') {
    return star.selector.kind === 'star' ? expandStar(star.selector, scope, trace) : picked(star.selector, scope);
  }
  const all = columnsUnder(star.qualifier, scope);
  const { exclude, replace, rename } = star;
  const changed = [...replace.map(({ name }) => [name]), ...rename.map(({ path }) => path)];
  if (exclude.length === 0 && changed.length === 0) return all;

  for (const path of [...exclude, ...changed]) noteMention(path, all, scope);
  // A column that is named here exists, so if it isn't known it comes out of a gap.
  const unlisted = changed.flatMap((path) => {
    const name = path.at(-1)?.text ?? '';
    return knownColumn(all, name) ? [] : (guessedColumn(all, name) ?? []);
  });
  return [...all, ...unlisted]
    .filter((column) => !exclude.some((path) => isNamed(column, path)))
    .map((column) => {
      const alias = rename.find(({ path }) => isNamed(column, path))?.to;
      const replacement = replace.find(({ name }) => sameName(name.text, column.name));
      return {
        ...column,
        ...(alias && definedBy(alias, scope)),
        value: replacement ? trace(replacement.value, scope) : column.value,
      };
    });
}

function columnsUnder(qualifier: readonly Name[], scope: TraceScope): TracedTable {
  if (qualifier.length === 0) return scope.from.columns;
  const tables = scope.from.tables.filter(({ name }) => sameName(name, qualifier.at(-1)?.text));
  // Spark also takes `schema.t.*` and `t.some_struct.*`, which look alike.
  const struct = tables.length === 0 || qualifier.length > 1 ? resolveName(scope, qualifier) : undefined;
  if (!struct && tables.length > 0) return tables.flatMap(({ columns }) => columns);
  return spread(struct?.value ?? everythingInScope(scope));
}

function isNamed({ name, owner }: TracedColumn, path: readonly Name[]): boolean {
  const table = path.at(-2)?.text;
  return sameName(name, path.at(-1)?.text) && (table === undefined || owner === undefined || sameName(owner, table));
}

function noteMention(path: readonly Name[], all: TracedTable, { catalog }: TraceScope): void {
  const name = path.at(-1);
  if (!name) return;
  const candidates = all.filter((column) => column.name === undefined || isNamed(column, path));
  catalog.mentioned(name, columnNamed(candidates, name.text)?.definitions ?? []);
}

/** By the argument of `COLUMNS`: a pattern, a list of names, or a lambda. */
function picked(selector: Expression, scope: TraceScope): TracedTable {
  const all = scope.from.columns;
  const pattern = literalText(selector);
  if (pattern !== undefined) {
    const expression = compilePattern(pattern);
    return matching(all, (name) => expression?.test(name));
  }
  if (selector.kind === 'lambda') return matching(all, (name) => nameMatches(selector.body, name));
  const names = selector.kind === 'list' ? selector.items.map(literalText) : [undefined];
  if (!names.every((name) => name !== undefined)) return [gap(rowOf(all))];
  const known = all.filter((column) => names.some((name) => sameName(column.name, name)));
  const others = names.filter((name) => !knownColumn(known, name));
  return [...known, ...others.map((name) => guessedColumn(all, name) ?? { name, value: everythingInScope(scope) })];
}

/** A column for which `test` has no answer may or may not be there, so it becomes a gap. */
export function matching(columns: TracedTable, test: (name: string) => boolean | undefined): TracedTable {
  return columns.flatMap((column) => {
    const matches = column.name ? test(column.name) : undefined;
    if (matches === undefined) return [gap(rowOf([column]))];
    return matches ? [column] : [];
  });
}
