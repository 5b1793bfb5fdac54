import { type Query, type SqlNode, walk } from '../../sql/index.ts';

/** The columns in `(select max(dt) from …)` and `max(dt) over ()`, in lower case. */
export function overallMaxima(query: Query): string[] {
  const found: string[] = [];
  const note = (node: SqlNode): void => {
    const [argument] = node.kind === 'call' && node.name.text.toLowerCase() === 'max' ? node.args : [];
    if (argument?.kind === 'column') found.push(...argument.path.slice(-1).map(({ text }) => text.toLowerCase()));
  };
  walk(query, (node) => {
    const [item, another] = node.kind === 'select' && node !== query ? node.items : [];
    if (item && !another) note(item.expression);
    if (node.kind === 'call' && node.over?.partitionBy.length === 0 && node.over.orderBy.length === 0) note(node);
    return true;
  });
  return found;
}
