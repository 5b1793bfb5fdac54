import { isBuildable, labelOf, type Node, type RelationNode } from '../../compile/node.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { locate } from '../../diagnostics/location.ts';
import { type Token, tokenize } from '../../sql/index.ts';
import { definitionsUsed, nameIn } from './definitions.ts';
import type { MentionSearch } from './mentions.ts';
import type { RenderVariant } from './render.ts';

const TAKES_SQL = /\b(query_table|query)\s*\(\s*\[?\s*'((?:[^']|'')*)'/gi;

/**
 * wh shows a day the past by putting other names in its SQL. That can't reach a table which is named inside a SQL macro
 * or in a string, so such a model would see later days, and is refused.
 */
export async function concealedRead(
  node: Node,
  variant: RenderVariant,
  { workspace, outline, renderer, code }: Omit<MentionSearch, 'follows'>,
): Promise<Diagnostic | undefined> {
  const { syntax } = workspace.engine.dialect;
  const { sql = '' } = await renderer.select(node, variant);
  const defined = (await code.definitions()).filter(({ kind }) => kind !== 'table');
  const called = defined.length === 0 ? [] : definitionsUsed(tokenize(sql, syntax), defined);
  const quoted = [...sql.matchAll(TAKES_SQL)].map(([, name = '', text = '']) => ({
    name,
    tokens: tokenize(`from ${text.replaceAll("''", "'")}`, syntax),
  }));
  const changesByDay = (table: RelationNode): boolean =>
    outline.isDaily(table) || outline.dailyInputs(table).size > 0 || table.kind === 'source';
  for (const { name, tokens } of [...called, ...quoted]) {
    const tables = pathsAfterFrom(tokens).flatMap((path) => workspace.compiler.nodeNamed(path) ?? []);
    const table = tables.filter(isBuildable).find(changesByDay);
    if (!table) continue;
    return {
      code: 'concealed-table',
      message: `${labelOf(node)} reads ${labelOf(table)} through ${name}, where wh can't hide the later days from it.`,
      hint: "Name the table in the model's own SQL, or in a Jinja macro, with ref or source.",
      location: locate(node.file, node.offset),
    };
  }
  return undefined;
}

function pathsAfterFrom(tokens: readonly Token[]): string[][] {
  return tokens.flatMap(({ key }, at) => {
    if (key !== 'from' && key !== 'join') return [];
    let end = at + 2;
    while (tokens[end]?.key === '.') end += 2;
    return [
      tokens
        .slice(at + 1, end)
        .map(nameIn)
        .filter(Boolean),
    ];
  });
}
