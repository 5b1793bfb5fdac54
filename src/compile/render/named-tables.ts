import { parseQuery, tablesOf } from '../../sql/index.ts';
import type { RenderedSql, RenderOptions } from '../compiler.ts';
import { type Node, isBuildable } from '../node.ts';
import type { RenderPhase, Rendering } from './phase.ts';
import { withEdits } from './sql.ts';

/** A table that is named by hand is read as `ref` would read it: as of the day, or from another environment. */
export function withNamedTables(
  node: Node,
  rendered: RenderedSql,
  { linked, setup }: Rendering,
  phase: RenderPhase,
  { substitute, relocate }: RenderOptions,
): RenderedSql {
  const { dialect } = setup.engine;
  const { query } = parseQuery(rendered.sql, dialect.syntax);
  const edits = (query ? tablesOf(query) : []).flatMap(({ path, alias }) => {
    const table = linked.nodes.get(linked.tables().find(path.map(({ text }) => text))?.id ?? '');
    const [first, last] = [path[0], path.at(-1)];
    if (!table || !isBuildable(table) || !first || !last) return [];
    if (table !== node && !node.parents.includes(table.id)) return [];
    const name = dialect.relationName(table.relation);
    const isFromRef = phase.referred.has(table.id) && rendered.sql.slice(first.start, last.end) === name;
    const place = dialect.relationName(relocate?.(table) ?? table.relation);
    const read = table === node ? (substitute?.(table) ?? place) : phase.relationOf(table).str();
    if (isFromRef || read === name) return [];
    return [{ start: first.start, end: last.end, text: alias ? read : `${read} as ${dialect.quoteName(last.text)}` }];
  });
  return withEdits(rendered, edits);
}
