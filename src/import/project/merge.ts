// One template from the texts of several nights, with what they share written once.
import { diffArrays } from 'diff';

export interface Variant {
  /** It is not looked at for the last variant, which takes all other days. */
  readonly condition: string;
  readonly text: string;
}

/** Fewer shared lines than this are easier to read twice than between two conditions. */
const LEAST_SHARED = 3;

interface Stretch {
  readonly isShared: boolean;
  readonly then: string[];
  readonly otherwise: string[];
}

export function mergeLines(variants: readonly Variant[]): string {
  const lines = variants.at(-1)?.text.split('\n') ?? [];
  // A condition that has been written is one item from then on, so that no later one cuts through it.
  return variants
    .slice(0, -1)
    .reduceRight((otherwise, { condition, text }) => mergeTwo(condition, text.split('\n'), otherwise), lines)
    .join('\n');
}

function mergeTwo(condition: string, then: readonly string[], otherwise: readonly string[]): string[] {
  const changes = diffArrays([...then], [...otherwise], { comparator: (a, b) => a.trim() === b.trim() });
  const stretches: Stretch[] = [];
  for (const [at, { value, added, removed }] of changes.entries()) {
    const isAtEdge = at === 0 || at === changes.length - 1;
    const isShared = !added && !removed && (isAtEdge || value.length >= LEAST_SHARED);
    if (isShared || stretches.at(-1)?.isShared !== false) stretches.push({ isShared, then: [], otherwise: [] });
    if (!added) stretches.at(-1)?.then.push(...value);
    if (!removed) stretches.at(-1)?.otherwise.push(...value);
  }
  // Two different statements have a few lines in common by chance, and are best read each as a whole.
  const shared = stretches.filter(({ isShared }) => isShared).flatMap((stretch) => stretch.then).length;
  const isAlike = shared * 2 >= Math.min(then.length, otherwise.length);
  return (isAlike ? stretches : [{ isShared: false, then: [...then], otherwise: [...otherwise] }]).flatMap((stretch) =>
    stretch.isShared ? stretch.otherwise : [conditional(condition, stretch)],
  );
}

function conditional(condition: string, { then, otherwise }: Stretch): string {
  if (then.length === 0)
    return [`{% if not ${/\s/.test(condition) ? `(${condition})` : condition} %}`, ...otherwise, '{% endif %}'].join(
      '\n',
    );
  return [
    `{% if ${condition} %}`,
    ...then,
    ...(otherwise.length > 0 ? ['{% else %}', ...otherwise] : []),
    '{% endif %}',
  ].join('\n');
}

/** The same for a value on one line. */
export function mergeValues(variants: readonly Variant[]): string {
  return variants.slice(0, -1).reduceRight(
    (otherwise, { condition, text }) => {
      if (text === otherwise) return text;
      return `{% if ${condition} %}${text}${otherwise === '' ? '' : `{% else %}${otherwise}`}{% endif %}`;
    },
    variants.at(-1)?.text ?? '',
  );
}
