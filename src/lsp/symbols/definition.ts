import { readFileSync } from 'node:fs';
import type { ProjectAnalysis } from '../../analyze/node-analysis.ts';
import { isRelationNode } from '../../analyze/relations.ts';
import type { Macro } from '../../compile/compiler.ts';
import type { RelationNode } from '../../compile/node.ts';
import type { Place } from '../../project/place.ts';
import { nameValue } from '../../sql/index.ts';
import { bareName } from '../../sql/quote.ts';
import { spanIn, type Cursor, type Span } from '../places.ts';
import { isBracket, nest, type Item } from '../syntax/brackets.ts';
import { occurrencesOf } from '../syntax/calls.ts';
import { syntaxOf } from '../syntax/names.ts';
import { contains } from '../syntax/tags.ts';
import { isYaml, scalarsUnder, valueAt } from '../syntax/yaml.ts';
import type { ProjectView } from '../view.ts';
import { namesUpstream, placesOf, takenFrom, type ColumnName } from './columns.ts';
import { symbolAt, type Meaning } from './symbol.ts';

export async function definitionsAt(view: ProjectView, cursor: Cursor): Promise<Span[]> {
  const symbol = await symbolAt(view, cursor);
  return symbol ? definitionsOf(view, symbol.meaning) : cteAt(view, cursor);
}

export async function definitionsOf(view: ProjectView, meaning: Meaning): Promise<Span[]> {
  switch (meaning.kind) {
    case 'node':
      return nodeDefinition(view, meaning.node);
    case 'macro':
      return macroDefinition(view, meaning.macro);
    case 'var': {
      const file = view.projectFile;
      const keys = file
        ? scalarsUnder({ file, path: ['vars'] }).filter(({ isKey, path }) => isKey && path.length <= 3)
        : [];
      return file ? keys.filter(({ text }) => text === meaning.name).map((key) => spanIn(file, key)) : [];
    }
    case 'doc':
      return view.workspace.compiler.manifest.docs.flatMap(({ name, file: { path } }) => {
        const file = name === meaning.name ? view.file(path) : undefined;
        const found = file && new RegExp(String.raw`\{%[-+]?\s*docs\s+(${name})\b`, 'd').exec(file.text)?.indices?.[1];
        return found ? [{ file, start: found[0], end: found[1] }] : [];
      });
    case 'column': {
      const analyses = await view.analyze([meaning.within]);
      const first = namesUpstream(analyses, meaning.names).filter((name) => takenFrom(analyses, name).length === 0);
      return first.flatMap((name) => columnDefinition(view, analyses, name));
    }
  }
}

function nodeDefinition(view: ProjectView, node: RelationNode): Span[] {
  if (node.kind === 'source') return nameAt(view, node.table.place);
  return [{ file: node.file, start: node.offset, end: node.offset }];
}

function macroDefinition(view: ProjectView, { file: { path }, offset, text }: Macro): Span[] {
  const file = view.file(path);
  const [start = 0, end = 0] = /^\W*\w+\s+(\w+)/d.exec(text)?.indices?.[1] ?? [];
  return file ? [{ file, start: offset + start, end: offset + end }] : [];
}

function columnDefinition(view: ProjectView, analyses: ProjectAnalysis, name: ColumnName): Span[] {
  if (name.alias)
    return placesOf(view, name.alias)
      .slice(0, 1)
      .map(({ span }) => span);
  const node = analyses.get(name.node)?.node;
  if (!node || !isRelationNode(node)) return [];
  const documented = documentationOf(view, node, name.column);
  if (node.kind === 'seed' && /\.csv$/i.test(node.file.path)) {
    const file = { ...node.file, text: firstLineOf(node.file.absolutePath) };
    const [inHeader] = occurrencesOf(name.column, file.text);
    if (inHeader) return [spanIn(file, inHeader)];
  }
  return documented.length > 0 ? documented : nodeDefinition(view, node);
}

function firstLineOf(path: string): string {
  return new TextDecoder().decode(readFileSync(path).subarray(0, 1 << 16)).split(/[\r\n]/, 1)[0] ?? '';
}

/** Where YAML names a column of the node, or a field of it. */
export function documentationOf(view: ProjectView, node: RelationNode, column: string): Span[] {
  return node.columns.flatMap(({ name, place }) => {
    const isMeant = [bareName(name), name.split('.')[0]].some((each) => each?.toLowerCase() === column.toLowerCase());
    const [span] = isMeant ? nameAt(view, place) : [];
    const [word] = span ? occurrencesOf(column, span.file.text, span) : [];
    return span && word ? [spanIn(span.file, word)] : [];
  });
}

function nameAt(view: ProjectView, place: Place): Span[] {
  const [file, value] = [view.file(place.file.path), valueAt(place, 'name')];
  return file && value ? [spanIn(file, value)] : [];
}

/** The last CTE before the cursor that is named as the word under it. */
function cteAt(view: ProjectView, { file, offset }: Cursor): Span[] {
  if (isYaml(file)) return [];
  const flat = (items: readonly Item[]): Item[] =>
    items.flatMap((item) => (isBracket(item) ? [item, ...flat(item.items)] : item));
  const items = flat(nest(file.text, syntaxOf(view.workspace, view.nodeAt(file, offset))));
  const nameOf = (item: Item | undefined): string => (!item || isBracket(item) ? '' : nameValue(item).toLowerCase());
  const name = nameOf(items.find((item) => /\w/.test(nameOf(item)) && contains(item, offset)));
  const cte = items.findLast(
    (item, at) =>
      name !== '' &&
      item.start <= offset &&
      nameOf(item) === name &&
      items[at + 1]?.key === 'as' &&
      isBracket(items[at + 2]),
  );
  return cte ? [spanIn(file, cte)] : [];
}
