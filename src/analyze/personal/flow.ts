import type { NodeId } from '../../compile/node.ts';
import { findColumn } from '../../engine/relation.ts';
import { bareName, type NodeAnalysis, type ProjectAnalysis } from '../node-analysis.ts';
import { marksOf, type PersonalMark } from './marks.ts';
import { sameName } from '../trace/table.ts';
import { LONGEST_PATH, type ColumnInput, type ColumnPath } from '../trace/value.ts';

/** Personal data in one column of one node, and how it got there. */
export interface PersonalValue {
  readonly node: NodeId;
  /** Empty if it is somewhere among the columns whose names aren't known. */
  readonly path: ColumnPath;
  readonly mark: PersonalMark;
  readonly masked: boolean;
  /** Undefined where it is marked. */
  readonly via?: { readonly input: ColumnInput; readonly from: PersonalValue };
}

export type PersonalData = ReadonlyMap<NodeId, readonly PersonalValue[]>;

/** Carries every mark as far as it goes. A model can read itself, so this repeats until nothing new arrives. */
export function followPersonalData(
  analyses: ProjectAnalysis,
  counts: (mark: PersonalMark) => boolean = () => true,
): PersonalData {
  const exposed = [...analyses.values()].filter((analysis) => analysis.exposed);
  const found = new Map(
    exposed.map((analysis) => [analysis.node.id, marked(analysis).filter(({ mark }) => counts(mark))]),
  );
  const seen = new Set([...found.values()].flat().map(keyOf));
  for (let before = 0; before < seen.size;) {
    before = seen.size;
    for (const analysis of exposed) {
      for (const personal of arrivals(analysis, found)) {
        const key = keyOf(personal);
        if (!seen.has(key)) found.get(analysis.node.id)?.push(personal);
        seen.add(key);
      }
    }
  }
  return found;
}

function keyOf({ node, path, mark, masked, via }: PersonalValue): string {
  return JSON.stringify([node, path, mark.kind, masked, via?.input.assumed === undefined]);
}

function marked({ node, columns, complete }: NodeAnalysis): PersonalValue[] {
  const maskedOnLoad =
    node.kind === 'source' && node.origin === 'mysql' ? Object.keys(node.table.settings.masks ?? {}) : [];
  return marksOf(node).flatMap((mark) => {
    const name = bareName(mark.column.name).toLowerCase();
    const readings = name.includes('.') ? [[name], name.split('.')] : [[name]];
    return readings
      .filter(([column = '']) => !complete || findColumn(columns, column))
      .map((path) => ({ node: node.id, path, mark, masked: maskedOnLoad.some((column) => sameName(column, path[0])) }));
  });
}

function arrivals({ node, columns, rest }: NodeAnalysis, found: PersonalData): PersonalValue[] {
  const outputs = [
    ...columns.map(({ name, value }) => ({ base: [name.toLowerCase()], value })),
    ...(rest ? [{ base: [], value: rest }] : []),
  ];
  return outputs.flatMap(({ base, value }) =>
    value.inputs.flatMap((input) =>
      (input.flow === 'indirect' ? [] : (found.get(input.table) ?? []))
        .filter((from) => isRead(from.path, input))
        .map((from) => ({
          node: node.id,
          path: [...base, ...input.to, ...(input.intact ? from.path.slice(input.from.length) : [])].slice(
            0,
            LONGEST_PATH,
          ),
          mark: from.mark,
          masked: from.masked || input.flow === 'masked',
          via: { input, from },
        })),
    ),
  );
}

/** Whether the input is the personal part, holds it, or is a part of it. */
function isRead(path: ColumnPath, { from, besides }: ColumnInput): boolean {
  const [column] = path;
  if (column === undefined) return besides !== undefined;
  if (from.length === 0) return !besides?.includes(column);
  return path.every((part, at) => at >= from.length || part === from[at]);
}

/** The personal data in a column. Without a name, that in the columns whose names aren't known. */
export function personalIn(
  data: PersonalData,
  { node, columns }: NodeAnalysis,
  name: string | undefined,
): PersonalValue[] {
  const isListed = name !== undefined && findColumn(columns, name) !== undefined;
  return (data.get(node.id) ?? []).filter(({ path: [column] }) => {
    if (column === undefined) return !isListed;
    return name === undefined ? !findColumn(columns, column) : sameName(column, name);
  });
}
