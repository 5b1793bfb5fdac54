import { isEphemeral, labelOf, type Node } from '../../compile/node.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { formatLocation, locate } from '../../diagnostics/location.ts';
import { findColumn } from '../../engine/relation.ts';
import { locatePlace } from '../../project/place.ts';
import { isPureSelect } from '../../project/storage.ts';
import type { NodeAnalysis, ProjectAnalysis } from '../node-analysis.ts';
import type { PersonalValue, PersonalData } from './flow.ts';
import { locateSpan } from '../trace/span.ts';

export interface Leak {
  readonly diagnostic: Diagnostic;
  /** The model on its path, if any, whose errors are why it is only assumed. */
  readonly cause: NodeAnalysis | undefined;
}

export function mustNotLeak(node: Node): boolean {
  return (node.kind === 'model' || node.kind === 'snapshot') && !isEphemeral(node) && node.config.allow_pii !== true;
}

/** One for each column of a model that holds unmasked personal data and may not. */
export function leaksOf(analysis: NodeAnalysis, analyses: ProjectAnalysis, data: PersonalData): Leak[] {
  const { node } = analysis;
  if (!mustNotLeak(node)) return [];
  const paths = (data.get(node.id) ?? []).filter(({ masked, isLeftOver }) => !masked && !isLeftOver).map(pathTo);
  const isAssumed = (path: readonly PersonalValue[]): boolean => path.some(({ via }) => via?.input.assumed);
  const byColumn = new Map<string | undefined, PersonalValue[]>();
  for (const path of [...paths.filter((each) => !isAssumed(each)), ...paths.filter(isAssumed)]) {
    const column = path.at(-1)?.path[0];
    if (!byColumn.has(column)) byColumn.set(column, path);
  }
  return [...byColumn.values()].map((path) => describe(analysis, path, analyses));
}

/** Refusing such a model would remove nothing, and would hold back the very run that can. */
export function leftoverWarnings({ node, leftovers = [] }: NodeAnalysis): Diagnostic[] {
  if (!mustNotLeak(node) || leftovers.length === 0) return [];
  const names = [...new Set(leftovers.map(({ path }) => `"${path[0]}"`))];
  return [
    {
      code: 'stored-personal-data',
      severity: 'warning',
      message: `${labelOf(node)} still holds unmasked personal data in ${names.join(', ')}, in rows that earlier code stored.`,
      hint: `Build those rows again with: ${rebuildCommand(node)}`,
      location: { file: node.file.path },
    },
  ];
}

function rebuildCommand(node: Node): string {
  const name = `${node.kind === 'source' ? 'source:' : ''}${labelOf(node)}+`;
  return `wh run --select ${name}${isPureSelect(node.storage) ? '' : ' --full-refresh'}`;
}

/** From the marked column on. */
function pathTo(personal: PersonalValue): PersonalValue[] {
  const path = [personal];
  for (let step = personal.via?.from; step; step = step.via?.from) path.unshift(step);
  return path;
}

function describe({ node, columns }: NodeAnalysis, path: readonly PersonalValue[], analyses: ProjectAnalysis): Leak {
  const [first, last] = [path[0], path.at(-1)];
  if (!first || !last) throw new Error('A leak has a path.');
  const { kind } = first.mark;
  const markedAt = first.markedAt && locatePlace(first.markedAt, 'name');
  const holder = labelOf(analyses.get(first.node)?.node ?? node);
  const guess = path.find(({ via }) => via?.input.assumed);
  const guessed = guess && analyses.get(guess.node);
  const span = last.via?.input.at;
  const [name] = last.path;
  const where = name === undefined ? '' : ` in the column "${findColumn(columns, name)?.name ?? name}"`;
  return {
    cause: guessed?.errors.length ? guessed : undefined,
    diagnostic: {
      code: 'personal-data',
      message: `${labelOf(node)} ${guess ? 'may output' : 'outputs'} unmasked personal data (${kind})${where}.`,
      location: span ? locateSpan(span) : last.via ? locate(node.file, node.offset) : markedAt,
      notes: [
        path.map((step) => nameOf(step, analyses)).join(' -> '),
        markedAt
          ? `It is marked as personal at ${formatLocation(markedAt)}.`
          : `${holder} still holds it in rows that earlier code stored.`,
        ...(guessed ? [`${labelOf(guessed.node)} is taken to pass it on, because ${guess.via?.input.assumed}.`] : []),
      ],
      hint: !markedAt
        ? `Leave the column out, or build those rows again with: ${rebuildCommand(analyses.get(first.node)?.node ?? node)}`
        : guessed
          ? `Let ${labelOf(guessed.node)} read from a model that masks or drops the column, or set allow_pii=true.`
          : `Mask it, as in {{ ${MASKS.get(kind) ?? 'mask_middle'}('...') }}, leave it out, or set allow_pii=true on the model.`,
    },
  };
}

const MASKS = new Map(['name', 'phone', 'email', 'id_card'].map((kind) => [kind, `mask_${kind}`]));

function nameOf({ node, path: [column = '*', ...fields] }: PersonalValue, analyses: ProjectAnalysis): string {
  const analysis = analyses.get(node);
  return [
    analysis ? labelOf(analysis.node) : node,
    findColumn(analysis?.columns ?? [], column)?.name ?? column,
    ...fields,
  ].join('.');
}
