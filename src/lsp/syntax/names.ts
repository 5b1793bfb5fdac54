import { isHive, type Node } from '../../compile/node.ts';
import { parseQuery, type SqlDialect } from '../../sql/index.ts';
import { inBackticks } from '../../sql/quote.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** What the node's SQL is written in. */
export function syntaxOf({ engine }: Workspace, node: Node | undefined): SqlDialect {
  return node && isHive(node) ? 'hive' : engine.dialect.syntax;
}

/** The name as the node's SQL must have it. */
export function nameIn(workspace: Workspace, node: Node, name: string): string {
  if (isPlainName(name, syntaxOf(workspace, node))) return name;
  return isHive(node) ? inBackticks(name) : workspace.engine.dialect.quoteName(name);
}

/** Whether a column of this name can be written without quotes, which a reserved word can't. */
export function isPlainName(name: string, dialect: SqlDialect): boolean {
  if (!/^[\p{L}_][\p{L}\p{N}_]*$/u.test(name)) return false;
  const { query } = parseQuery(`select ${name} from t`, dialect);
  return query?.kind === 'select' && query.items[0]?.expression.kind === 'column';
}
