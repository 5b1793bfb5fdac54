import type { SiteColumn, SiteNode } from '../data.ts';

export interface Hit {
  readonly node: SiteNode;
  readonly column?: SiteColumn | undefined;
}

interface Entry extends Hit {
  readonly name: string;
  readonly owner: string;
  readonly about: string;
}

const MOST_HITS = 40;

/** Matches parts of words, since Chinese and Japanese have no spaces to split at. Every term must be found. */
export function createSearch(nodes: readonly SiteNode[]): (query: string) => Hit[] {
  const entries = nodes.filter((node) => !node.hidden).flatMap(entriesOf);
  return (query) => {
    const terms = fold(query).split(/\s+/).filter(Boolean);
    if (terms.length === 0) return [];
    const found: { entry: Entry; score: number }[] = [];
    for (const entry of entries) {
      const score = scoreOf(entry, terms);
      if (score > 0) found.push({ entry, score });
    }
    found.sort((a, b) => b.score - a.score || a.entry.name.length - b.entry.name.length);
    return found.slice(0, MOST_HITS).map(({ entry }) => entry);
  };
}

function entriesOf(node: SiteNode): Entry[] {
  const label = fold(node.label);
  return [
    { node, name: label, owner: '', about: fold([node.description, node.layer, ...node.tags].join('\n')) },
    ...node.columns.map((column) => ({
      node,
      column,
      name: fold(column.name),
      owner: `${label}.${fold(column.name)}`,
      about: fold(`${column.description ?? ''}\n${column.privacy ?? ''}`),
    })),
  ];
}

/** Zero for no match. A column isn't found by its node's name alone. */
function scoreOf({ column, name, owner, about }: Entry, terms: readonly string[]): number {
  let score = 0;
  for (const term of terms) {
    if (name === term) score += 8;
    else if (name.startsWith(term)) score += 5;
    else if (name.includes(term)) score += 4;
    else if (about.includes(term)) score += 1;
    else if (!owner.includes(term)) return 0;
    else if (owner.endsWith(term)) score += 8;
  }
  return column ? score : score * 2.1;
}

/** Letter case and the width of characters don't count. */
export function fold(text: string): string {
  return text.normalize('NFKC').toLowerCase();
}
