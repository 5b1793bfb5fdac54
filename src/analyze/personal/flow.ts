import type { NodeId } from '../../compile/node.ts';
import { findColumn } from '../../engine/relation.ts';
import { marksOf } from '../../graph/marks.ts';
import type { StoredPersonal } from '../../ledger/facts.ts';
import type { Place } from '../../project/place.ts';
import { bareName } from '../../sql/quote.ts';
import type { ColumnSet, NodeAnalysis, ProjectAnalysis } from '../node-analysis.ts';
import { sameName } from '../trace/table.ts';
import { LONGEST_PATH, type ColumnInput, type ColumnPath } from '../trace/value.ts';

/** Personal data in one column of one node, and how it got there. */
export interface PersonalValue {
  readonly node: NodeId;
  /** Empty if it is somewhere among the columns whose names aren't known. */
  readonly path: ColumnPath;
  readonly mark: StoredPersonal['mark'];
  /** Where the mark is written. Undefined if the data comes from rows that earlier code stored. */
  readonly markedAt: Place | undefined;
  readonly masked: boolean;
  /** Whether the column is just what one of the library's masks gave. */
  readonly isMaskOutput?: boolean | undefined;
  /** Whether it is only in this node's stored rows, and not in what its select gives. */
  readonly isLeftOver?: boolean | undefined;
  /** Undefined where it is marked or left over. */
  readonly via?: { readonly input: ColumnInput; readonly from: PersonalValue };
}

export type PersonalData = ReadonlyMap<NodeId, readonly PersonalValue[]>;

/** Carries every mark as far as it goes. A model can read itself, so this repeats until nothing new arrives. */
export function followPersonalData(
  analyses: ProjectAnalysis,
  counts: (mark: PersonalValue['mark']) => boolean = () => true,
): PersonalData {
  const exposed = [...analyses.values()].filter((analysis) => analysis.exposed);
  const found = new Map(
    exposed.map((analysis) => [analysis.node.id, marked(analysis).filter(({ mark }) => counts(mark))]),
  );
  const seen = new Set([...found.values()].flat().map(keyOf));
  for (let before = 0; before < seen.size;) {
    before = seen.size;
    for (const analysis of exposed) {
      for (const personal of personalGivenBy(analysis, found)) {
        const key = keyOf(personal);
        if (!seen.has(key)) found.get(analysis.node.id)?.push(personal);
        seen.add(key);
      }
    }
  }
  return found;
}

function keyOf({ node, path, mark, masked, isLeftOver, via }: PersonalValue): string {
  return JSON.stringify([node, path, mark.kind, masked, isLeftOver, via?.input.assumed === undefined]);
}

function marked({ node, columns, complete, leftovers = [] }: NodeAnalysis): PersonalValue[] {
  const masks = Object.entries((node.kind === 'source' && node.table.settings.masks) || {});
  const own = marksOf(node).flatMap(({ column, kind }) => {
    const name = bareName(column.name).toLowerCase();
    const readings = name.includes('.') ? [[name], name.split('.')] : [[name]];
    return readings
      .filter(([head = '']) => !complete || findColumn(columns, head))
      .map((path) => {
        const [, mask] = masks.find(([masked]) => sameName(masked, path[0])) ?? [];
        const onLoad = {
          masked: mask !== undefined,
          isMaskOutput: /^mask_(?:name|phone|email|middle|id_card)$/.test(mask ?? ''),
        };
        return { node: node.id, path, mark: { node: node.id, column: name, kind }, markedAt: column.place, ...onLoad };
      });
  });
  const stored = { node: node.id, markedAt: undefined, masked: false, isLeftOver: true };
  return [...own, ...leftovers.map((leftover) => ({ ...leftover, ...stored }))];
}

/** What reaches a select's columns of the personal data that has been `found` in the tables it reads. */
export function personalGivenBy(
  { node, columns, rest }: ColumnSet & Pick<NodeAnalysis, 'node'>,
  found: PersonalData,
): PersonalValue[] {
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
          markedAt: from.markedAt,
          isMaskOutput: input.isMaskOutput === true || (from.isMaskOutput === true && input.derivation === 'copy'),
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

/** As the ledger keeps them, once for each column or field and kind. */
export function asStored(values: readonly StoredPersonal[]): StoredPersonal[] {
  return [...new Map(values.map(({ path, mark }) => [JSON.stringify([path, mark.kind]), { path, mark }])).values()];
}
