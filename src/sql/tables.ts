import type { Cte, Query } from './tree/query.ts';
import type { TableName } from './tree/table.ts';
import { childrenOf, type SqlNode } from './walk.ts';

/** Every mention of a table, a view or a file by name, in the order of the text. Mentions of a CTE are left out. */
export function tablesOf(root: SqlNode): TableName[] {
  const tables: TableName[] = [];
  /** The CTEs in scope, innermost last. */
  const ctes: string[] = [];

  const visit = (node: SqlNode): void => {
    if (node.kind === 'table' && !namesCte(node, ctes)) tables.push(node);
    const outer = ctes.length;
    for (const child of childrenOf(node)) {
      if (child.kind === 'cte') visitCte(child);
      else visit(child);
    }
    ctes.length = outer;
  };

  const visitCte = (cte: Cte): void => {
    const name = cte.name.text.toLowerCase();
    const step = recursiveStep(cte);
    const outer = ctes.length;
    for (const child of childrenOf(cte.query)) {
      if (child === step) ctes.push(name);
      if (child.kind === 'cte') visitCte(child);
      else visit(child);
    }
    ctes.length = outer;
    ctes.push(name);
  };

  visit(root);
  return tables;
}

/** Only the last operand of a recursive union sees the CTE. Anywhere else in it, the name is still the table's. */
function recursiveStep({ recursive, query }: Cte): Query | undefined {
  return recursive && query.kind === 'set-operation' && query.operator === 'union' ? query.operands.at(-1) : undefined;
}

function namesCte({ path }: TableName, ctes: readonly string[]): boolean {
  const names = path.map(({ text }) => text.toLowerCase());
  // DuckDB's `recurring.t` is all the rows so far of the recursive CTE `t`.
  const [name, more] = names.length === 2 && names[0] === 'recurring' ? names.slice(1) : names;
  return more === undefined && ctes.includes(name ?? '');
}
