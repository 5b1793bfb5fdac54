import type { NodeConfig } from '../../project/config.ts';
import type { Generic } from '../generic-test.ts';
import type { MacroIndex } from '../macro-index.ts';
import type { TestScope } from '../node.ts';

const ROW: TestScope = { kind: 'row' };
const TABLE: TestScope = { kind: 'table' };

/** For the library's tests that compare rows, the argument that says which belong together. */
const GROUPED_BY = new Map([
  ['unique', 'column_name'],
  ['unique_combination', 'columns'],
  ['scd2_history', 'unique_key'],
]);
const BY_ROW = new Set(['not_null', 'accepted_values', 'relationships', 'expression']);

/** Whether nothing of the user's has taken the place of the test's macro. */
export function isLibraryTest({ name, namespace }: Generic, macros: MacroIndex, packageName: string): boolean {
  if (namespace !== undefined && !macros.isLibrary(namespace)) return false;
  return !macros.isOverridden(`test_${name}`, packageName) && !macros.isOverridden('get_where_subquery', packageName);
}

/** Of one of the library's tests. When in doubt it is the whole table. */
export function scopeOf(generic: Generic, config: NodeConfig, subjectName: string): TestScope {
  if (generic.name === 'row_count') return { kind: 'day' };
  const countsRows = config.fail_calc === 'count(*)' && [config.warn_if, config.error_if].every(isAnyFailure);
  const { to, expression, column_name: column } = generic.arguments;
  const hasSubquery = [config.where, expression, column].some(
    (sql) => typeof sql === 'string' && /\bselect\b|\bfrom\b|\{[{%]\s*(?!\s|run_date\b)/i.test(sql),
  );
  const readsSubject = typeof to === 'string' && to.split(/['"]/).includes(subjectName);
  if (!countsRows || hasSubquery || readsSubject) return TABLE;
  if (BY_ROW.has(generic.name)) return ROW;

  const key = GROUPED_BY.get(generic.name);
  const columns = key === undefined ? [] : [generic.arguments[key]].flat().map(columnName);
  return columns.length > 0 && columns.every((name) => name !== undefined) ? { kind: 'group', columns } : TABLE;
}

function isAnyFailure(condition: string | undefined): boolean {
  return /^\s*(!=|<>|>)\s*0\s*$/.test(condition ?? '');
}

/** Undefined for an expression. */
function columnName(sql: unknown): string | undefined {
  if (typeof sql !== 'string') return undefined;
  const [, bare, quoted] = /^\s*(?:([\p{L}_][\p{L}\p{N}_]*)|["`]([^"`{]+)["`])\s*$/u.exec(sql) ?? [];
  return bare ?? quoted;
}
