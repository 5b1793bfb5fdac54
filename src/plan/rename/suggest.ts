import { labelOf, type RelationNode } from '../../compile/node.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import type { TableRecord } from '../../ledger/facts.ts';
import { locateSetting } from '../../project/resolve-config.ts';
import type { Planning } from '../planning.ts';
import { nameInId } from './find.ts';
import { formerCode } from './former-code.ts';

/** A table that no node has any more, with the hash of the code that built it last. */
interface Abandoned {
  readonly record: TableRecord;
  readonly code: string;
}

/** Warnings for those of `nodes` that look like an orphan under a new name, or name a predecessor that there never was. */
export async function suggestRenames(planning: Planning, nodes: readonly RelationNode[]): Promise<Diagnostic[]> {
  const { ledger } = planning;
  const abandoned = [...ledger.tables.values()].flatMap(({ record, built }): Abandoned[] => {
    const code = built.stretches.at(-1)?.value.code;
    return record?.retired && code !== undefined ? [{ record, code }] : [];
  });
  const warnings: Diagnostic[] = [];
  for (const node of abandoned.length === 0 ? [] : nodes) {
    const stated = node.config.renamed_from;
    if (stated !== undefined && !ledger.of(node).record) {
      warnings.push({
        code: 'unknown-rename',
        severity: 'warning',
        message: `${labelOf(node)} is built anew, because this warehouse has no table of a model "${stated}".`,
        hint: didYouMean(
          stated,
          abandoned.map(({ record }) => nameInId(record.node)),
        ),
        location: locateSetting(node.config, 'renamed_from'),
      });
    }
    const twin =
      stated === undefined &&
      node.kind !== 'source' &&
      node.kind !== 'seed' &&
      (await twinOf(node, abandoned, planning));
    if (!twin) continue;
    warnings.push({
      code: 'looks-renamed',
      severity: 'warning',
      message: `${labelOf(node)} has the same SQL as ${nameInId(twin.node)}, whose table no model owns any more.`,
      hint: `To carry that table and its history over, add renamed_from='${nameInId(twin.node)}' to its config.`,
      location: { file: node.file.path },
    });
  }
  return warnings;
}

async function twinOf(
  node: RelationNode,
  abandoned: readonly Abandoned[],
  planning: Planning,
): Promise<TableRecord | undefined> {
  const { workspace, code: hashes, outline } = planning;
  const mayNameItself = node.reads.itself || node.config.pre_hook.length + node.config.post_hook.length > 0;
  for (const { record, code } of abandoned.filter((each) => each.record.layout === outline.layoutOf(node))) {
    const asNamed = mayNameItself ? formerCode(workspace, [{ node, from: record.relation }]) : hashes;
    if ((await asNamed.of(node)) === code) return record;
  }
  return undefined;
}
