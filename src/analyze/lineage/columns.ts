import { labelOf, type NodeId } from '../../compile/node.ts';
import { findColumn } from '../../engine/relation.ts';
import type { NodeAnalysis, ProjectAnalysis } from '../node-analysis.ts';
import { followPersonalData, personalIn, type PersonalData } from '../personal/flow.ts';
import { isRelationNode } from '../relations.ts';
import { structField, type ColumnInput, type Derivation, type Flow, type TracedValue } from '../trace/value.ts';

export interface ColumnParent {
  readonly node: NodeId;
  /** `*` stands for those of the node's columns whose names aren't known. */
  readonly column: string;
  /** The fields of a struct, or the keys of JSON, if only those are read: `address.city`. */
  readonly fields: readonly string[];
  readonly flow: Flow;
  /** `copy` or `cast` only if the column holds nothing else of this parent, in whichever rows come from it. */
  readonly derivation: Derivation;
}

export interface ColumnFacts {
  /** `*` stands for any number of columns whose names aren't known. */
  readonly name: string;
  /** As DuckDB spells it. */
  readonly type: string | undefined;
  readonly parents: readonly ColumnParent[];
  /** The kinds of unmasked personal data in it, such as `phone`. */
  readonly personal: readonly string[];
  /** Whether it holds personal data, all of it masked. */
  readonly masked: boolean;
}

export interface NodeColumns {
  /** As stored: with the day column, or the dates of a snapshot. */
  readonly columns: readonly ColumnFacts[];
  /** Why not all is known of them. */
  readonly unchecked: string | undefined;
}

export const OTHER_COLUMNS = '*';

/** The analysis as plain data, for every node that has a table. */
export function columnFacts(analyses: ProjectAnalysis): Map<NodeId, NodeColumns> {
  const data = followPersonalData(analyses);
  const facts = new Map<NodeId, NodeColumns>();
  const namesRead = new Map<NodeId, Set<string>>();
  // Readers come first, because they tell of columns that their parents don't list.
  for (const analysis of [...analyses.values()].filter(({ node }) => isRelationNode(node)).toReversed()) {
    const own = factsOf(analysis, [...(namesRead.get(analysis.node.id) ?? [])], analyses, data);
    for (const { node, column } of own.columns.flatMap(({ parents }) => parents)) {
      namesRead.set(node, (namesRead.get(node) ?? new Set<string>()).add(column));
    }
    facts.set(analysis.node.id, own);
  }
  return new Map([...facts].toReversed());
}

function factsOf(
  analysis: NodeAnalysis,
  namesRead: readonly string[],
  analyses: ProjectAnalysis,
  data: PersonalData,
): NodeColumns {
  const facts = (name: string | undefined, type: string | undefined, value: TracedValue): ColumnFacts => {
    const held = personalIn(data, analysis, name);
    const personal = [...new Set(held.filter(({ masked }) => !masked).map(({ mark }) => mark.kind))];
    return {
      name: name ?? OTHER_COLUMNS,
      type,
      parents: parentsOf(value, analyses),
      personal,
      masked: held.length > 0 && personal.length === 0,
    };
  };
  const { columns, rest, complete, errors, unchecked } = analysis;
  const unlisted = namesRead.filter((name) => name !== OTHER_COLUMNS && !findColumn(columns, name));
  return {
    columns: [
      ...columns.map(({ name, type, value }) => facts(name, type, value)),
      ...(rest && !complete
        ? [
            ...unlisted.map((name) => facts(name, undefined, structField(rest, name))),
            facts(undefined, undefined, rest),
          ]
        : []),
    ],
    unchecked: unchecked?.message ?? (errors[0] && `${labelOf(analysis.node)} has an error: ${errors[0].message}`),
  };
}

const STRONGEST_FIRST: readonly Flow[] = ['value', 'masked', 'indirect'];

/** A column that arrives in several ways is listed once, with the way that shows the most of it. */
function parentsOf({ inputs }: TracedValue, analyses: ProjectAnalysis): ColumnParent[] {
  const parents = new Map<string, ColumnParent>();
  for (const flow of STRONGEST_FIRST) {
    for (const input of inputs.filter((each) => each.flow === flow)) {
      const { table, from } = input;
      const parent = analyses.get(table);
      const column =
        findColumn(parent?.columns ?? [], from[0] ?? '')?.name ??
        (parent?.complete ? undefined : (from[0] ?? OTHER_COLUMNS));
      const key = JSON.stringify([table, column]);
      const earlier = parents.get(key);
      const isWhole = from.length < 2 || earlier?.fields.length === 0;
      const fields = isWhole ? [] : [...new Set([...(earlier?.fields ?? []), from.slice(1).join('.')])];
      const derivation = derivationOf(input, earlier);
      if (column !== undefined)
        parents.set(key, { node: table, column, fields, flow: earlier?.flow ?? flow, derivation });
    }
  }
  return [...parents.values()];
}

const CLOSEST_FIRST: readonly Derivation[] = ['copy', 'cast', 'computed'];

/** A column that lies in a field of a struct is no copy of that struct. */
function derivationOf({ derivation, to }: ColumnInput, earlier: ColumnParent | undefined): Derivation {
  const ways = [to.length > 0 ? 'computed' : derivation, earlier?.derivation];
  return CLOSEST_FIRST.findLast((each) => ways.includes(each)) ?? 'computed';
}
