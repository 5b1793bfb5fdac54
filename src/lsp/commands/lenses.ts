import type * as lsp from 'vscode-languageserver';
import { hasSql } from '../../inspect/compile.ts';
import { nameValue, type Range, type Token } from '../../sql/index.ts';
import { rangeOf, uriOf, type TextFile } from '../places.ts';
import { isBracket, nest, type Item } from '../syntax/brackets.ts';
import { syntaxOf } from '../syntax/names.ts';
import { contains, withBlankTags } from '../syntax/tags.ts';
import type { ProjectView } from '../view.ts';
import { COMMANDS, type CommandArgument } from './index.ts';

export interface Lens {
  readonly range: lsp.Range;
  /** The part of the file that the command is about. */
  readonly extent: Range;
  readonly command: lsp.Command;
}

export function lensesIn(view: ProjectView, file: TextFile): Lens[] {
  const nodes = file.path.endsWith('.sql') ? view.nodesIn(file).filter(hasSql) : [];
  return nodes.flatMap((node) => {
    const { offset, code } = node;
    const extent =
      nodes.length > 1
        ? { start: offset, end: file.text.indexOf(code, offset) + code.length }
        : { start: 0, end: file.text.length };
    const range = rangeOf(file, { start: extent.start, end: extent.start });
    const argument: CommandArgument = { uri: uriOf(file.absolutePath), position: range.start };
    const ofCtes = ctesIn(nest(withBlankTags(file.text), syntaxOf(view.workspace, node)))
      .filter(({ name }) => contains(extent, name.start))
      .map(({ name, end }): Lens => {
        const cte = nameValue(name);
        const command = { title: `Preview ${cte}`, command: COMMANDS.preview, arguments: [{ ...argument, cte }] };
        return { range: rangeOf(file, name), extent: { start: name.start, end }, command };
      });
    return [
      { range, extent, command: { title: 'Preview', command: COMMANDS.preview, arguments: [argument] } },
      { range, extent, command: { title: 'Show compiled SQL', command: COMMANDS.showCompiled, arguments: [argument] } },
      ...ofCtes,
    ];
  });
}

/** A tag, which stands here as a number without a key, may be all that is before a name. */
const BEFORE_A_CTE = new Set<string | undefined>(['with', 'recursive', ',', '']);

/** Those of the outermost query. */
function ctesIn(items: readonly Item[]): { name: Token; end: number }[] {
  return items.flatMap((name, at) => {
    let next = at + (isBracket(items[at + 1]) ? 2 : 1);
    if (isBracket(name) || !BEFORE_A_CTE.has(items[at - 1]?.key) || items[next++]?.key !== 'as') return [];
    while (items[next]?.key === 'not' || items[next]?.key === 'materialized') next++;
    const body = items[next];
    return isBracket(body) ? [{ name, end: body.end }] : [];
  });
}
