import type { RelationNode } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import type { Session } from '../../engine/engine.ts';
import { findColumn, type Column } from '../../engine/relation.ts';
import type { StoredPersonal } from '../../ledger/facts.ts';
import type { NodeAnalysis } from '../node-analysis.ts';
import { asStored, type PersonalData, type PersonalValue } from './flow.ts';

/** Every value that the library's masks give has a star in it, or is a hash of this many characters. */
const HASH_LENGTH = 64;

/**
 * What personal data a table holds in rows of which the ledger has no record, because they were stored before a mark was
 * set or by an earlier release. The code that stored them is gone, so the code of today names the suspects, and the rows
 * themselves are asked whether such a column has values that no mask gave.
 */
export async function surveyTable(
  analysis: NodeAnalysis & { readonly node: RelationNode },
  stored: readonly Column[],
  { data, reads }: { readonly data: PersonalData; readonly reads: readonly NodeAnalysis[] },
  session: Session,
): Promise<StoredPersonal[]> {
  const { node } = analysis;
  const selected = (data.get(node.id) ?? []).filter(({ masked, isMaskOutput }) => !masked || isMaskOutput);
  const dropped = analysis.complete ? stored.filter(({ name }) => !findColumn(analysis.columns, name)) : [];
  const suspects = [...selected, ...dropped.flatMap(({ name }) => guessDropped(name, reads, data))];
  const asked = stored.filter(({ name }) => suspects.some(({ path }) => path[0] === name.toLowerCase()));
  if (asked.length === 0) return [];

  const counts = asked.map(({ name, type }) => {
    const column = session.dialect.quoteName(name);
    if (!/^(?:varchar|string)/i.test(type) || type.endsWith(']')) return `count(${column})`;
    return `count(case when ${column} <> '' and ${column} not like '%*%' and length(${column}) <> ${HASH_LENGTH} then 1 end)`;
  });
  const row = await session.query(`select ${counts.join(', ')} from ${session.read(node.relation)} as stored`).then(
    ({ rows }) => rows[0],
    (error: unknown) => {
      // A view that no longer works, or files that are gone, give nothing away.
      if (error instanceof WhError && error.diagnostics[0]?.code === 'sql-error') return undefined;
      throw error;
    },
  );
  const unmasked = asked.filter((_, at) => Number(row?.[at]) > 0);
  return asStored(suspects.filter(({ path }) => findColumn(unmasked, path[0] ?? '')));
}

/** A column that is named like one of its parents' is taken to be a copy of that. Any other may hold all that they do. */
function guessDropped(name: string, reads: readonly NodeAnalysis[], data: PersonalData): PersonalValue[] {
  const key = name.toLowerCase();
  const readable = reads.flatMap(({ node }) => data.get(node.id) ?? []).filter(({ masked }) => !masked);
  const isCopy = reads.some(({ columns }) => findColumn(columns, name));
  if (isCopy) return readable.filter(({ path }) => path[0] === key);
  const namesakes = readable.filter(({ path }) => path.at(-1) === key);
  return (namesakes.length > 0 ? namesakes : readable).map((value) => ({ ...value, path: [key] }));
}
