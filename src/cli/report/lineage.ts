import { stepsOf, type Lineage, type LineageColumn, type LineageEdge } from '../../analyze/lineage/lineage.ts';
import type { Colors } from './printer.ts';
import { printable } from './text.ts';

const FLOW_NOTES = { value: '', masked: 'through a mask', indirect: 'indirectly' };

/** A column that was shown with all that it leads to isn't expanded again, which keeps the tree the size of the graph. */
export function lineageTree({ start, columns, edges, direction }: Lineage, colors: Colors): string {
  const steps = stepsOf(edges, direction);
  const byId = new Map(columns.map((column) => [column.id, column]));
  const expanded = new Set<string>();
  const lines: string[] = [];
  const stack = start.map((id) => ({ id, note: '', branch: '', indent: '' })).toReversed();
  for (let item = stack.pop(); item; item = stack.pop()) {
    const { id, note, branch, indent } = item;
    const next = steps.get(id) ?? [];
    const notes = [note, expanded.has(id) && next.length > 0 ? 'see above' : ''].filter(Boolean).join(', ');
    const { label = id, type, personal = [], masked } = byId.get(id) ?? {};
    const mark =
      personal.length > 0
        ? colors.red(`[personal: ${printable(personal.join(', '))}]`)
        : masked && colors.green('[masked]');
    const parts = [
      printable(label),
      type && colors.dim(printable(type.replace(/^STRUCT\(.*\)/s, 'STRUCT'))),
      mark,
      notes && colors.dim(`(${notes})`),
    ];
    lines.push(colors.dim(branch) + parts.filter(Boolean).join(' '));
    if (expanded.has(id)) continue;
    expanded.add(id);
    for (const [fromEnd, step] of next.toReversed().entries()) {
      const [fork, rail] = fromEnd === 0 ? ['└─ ', '   '] : ['├─ ', '│  '];
      stack.push({ id: step.next, note: noteOn(step.edge), branch: indent + fork, indent: indent + rail });
    }
  }
  return lines.join('\n');
}

function noteOn({ fields, flow }: LineageEdge): string {
  const only = fields.length > 0 ? `only ${printable(fields.map((field) => `.${field}`).join(' '))}` : '';
  return [only, FLOW_NOTES[flow]].filter(Boolean).join(', ');
}

const ARROWS = { value: '-->', masked: '-->|masked|', indirect: '-.->' };

export function lineageMermaid({ columns, edges }: Lineage): string {
  const keys = new Map(columns.map(({ id }, index) => [id, `c${index}`]));
  const box = ({ id, label, personal }: LineageColumn): string =>
    `  ${keys.get(id)}["${label.replace(/[^\p{L}\p{N}_. ]/gu, (sign) => `#${sign.codePointAt(0)};`)}"]${personal.length > 0 ? ':::personal' : ''}`;
  return [
    'flowchart LR',
    ...columns.map(box),
    ...edges.map(({ from, to, flow }) => `  ${keys.get(from)} ${ARROWS[flow]} ${keys.get(to)}`),
    ...(columns.some(({ personal }) => personal.length > 0)
      ? ['  classDef personal stroke:#d1242f,stroke-width:2px']
      : []),
  ].join('\n');
}
