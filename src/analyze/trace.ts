import type { RenderedSql } from '../compile/compiler.ts';
import type { Location } from '../diagnostics/location.ts';
import type { Expression, Query, TableReference } from '../engine/duckdb/scratch-syntax.ts';
import type { Scratch } from '../engine/duckdb/scratch.ts';
import type { Finding } from './finding.ts';
import { maskedParts } from './marks.ts';
import { isRelationNode, type Relations } from './relations.ts';
import { applyEdits } from './sql/edits.ts';
import { closePivots } from './sql/open-pivot.ts';
import { resolveSelect } from './sql/query.ts';
import { shapeOfType } from './sql/shape.ts';
import { everythingIn, gap, unionByName, type Table } from './sql/table.ts';
import { guessColumns } from './sql/unparsed.ts';
import { assumed, CONSTANT, type Value } from './sql/value.ts';

export interface Parsed extends RenderedSql {
  /** Undefined if DuckDB can't parse it. */
  readonly tree: Query | undefined;
  /** Whether it has a PIVOT whose columns depend on the data. */
  readonly pivotsOnData: boolean;
}

export async function parse(scratch: Scratch, rendered: RenderedSql): Promise<Parsed> {
  const text = scratch.requote(rendered.sql);
  const plain = await scratch.parse(text);
  const edits = plain ? [] : closePivots(text);
  const edited = applyEdits(text, edits);
  return {
    sql: edited.sql,
    locate: (offset) => rendered.locate(edited.original(offset)),
    tree: edits.length > 0 ? await scratch.parse(edited.sql) : plain,
    pivotsOnData: edits.length > 0,
  };
}

export interface Surroundings {
  readonly relations: Relations;
  readonly reads: readonly Finding[];
  /** The names that binding didn't find. */
  readonly missing: readonly string[];
  /** Whether statements ran before the select, and so may have copied what it reads into other tables. */
  readonly prepared: boolean;
}

/** The columns of a select, and what each is made of. */
export function trace(parsed: Parsed, { relations, reads, missing, prepared }: Surroundings): Table {
  const isMasked = maskedParts(parsed.sql);
  if (!parsed.tree) return guessColumns(parsed.sql, reads.flatMap(tableOf), isMasked);

  const offsetOf = offsetFinder(parsed.sql);
  const table = (reference: TableReference): Table | undefined => {
    const meantBy = (written: TableReference): Finding[] =>
      reads.filter(({ node }) => isRelationNode(node) && relations.isMeant(node, written));
    // A table that is named like a parent, in a schema that the project doesn't have, is most likely a copy of it.
    const meant = [meantBy(reference), meantBy({ type: reference.type, table_name: reference.table_name })].find(
      (found) => found.length > 0,
    );
    return meant?.map(tableOf).reduce(unionByName);
  };
  return resolveSelect(parsed.tree, {
    table,
    outside: () => (prepared ? everythingRead(reads, 'it reads a table that a hook may fill') : CONSTANT),
    everything: () => everythingRead(reads, "it has SQL that wh can't follow"),
    isMasked: (expression) => isMasked(offsetOf(expression)),
    isMissing: (name) => missing.includes(name),
    locate: (expression): Location => parsed.locate(offsetOf(expression)),
  });
}

export function everythingRead(reads: readonly Finding[], reason: string): Value {
  return assumed(everythingIn(reads.flatMap(tableOf)), reason);
}

/** A node as its readers see it. The gap comes first, because the order of the columns is then unknown too. */
export function tableOf({ node, columns, rest }: Finding): Table {
  const whole = { table: node.id, to: [], intact: true, flow: 'value' } as const;
  const known = columns.map(({ name, type }) => ({
    name,
    value: {
      inputs: [{ ...whole, from: [name.toLowerCase()] }],
      shape: type === undefined ? undefined : shapeOfType(type),
    },
  }));
  if (!rest) return known;
  return [gap({ inputs: [{ ...whole, from: [], besides: columns.map(({ name }) => name.toLowerCase()) }] }), ...known];
}

/** The tree counts bytes, and gives a huge number for what has no place in the text. */
function offsetFinder(sql: string): (expression: Expression) => number {
  const bytes = Buffer.from(sql);
  return ({ query_location: at = Infinity }) => {
    if (at > bytes.length) return 0;
    return bytes.length === sql.length ? at : bytes.subarray(0, at).toString().length;
  };
}
