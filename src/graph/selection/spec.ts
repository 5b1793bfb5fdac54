import { WhError } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { locatePlace, type Place } from '../../project/place.ts';
import { INDIRECT_SELECTIONS } from '../../project/schema/project-file.ts';

export type IndirectSelection = (typeof INDIRECT_SELECTIONS)[number];

/** One term, such as `2+tag:nightly`. */
export interface Criterion {
  readonly kind: 'criterion';
  /** The criterion as the user wrote it. */
  readonly text: string;
  /** Undefined for a bare word. */
  readonly method: string | undefined;
  readonly value: string;
  /** How many steps are followed: 0 for none, Infinity for all. */
  readonly parents: number;
  readonly children: number;
  readonly childrensParents: boolean;
  readonly indirect?: IndirectSelection | undefined;
  /** Where it stands, if it is from `selectors.yml`. */
  readonly place?: Place | undefined;
}

/** A difference is its first part without the others. */
export interface Combination {
  readonly kind: 'union' | 'intersection' | 'difference';
  readonly parts: readonly SelectionSpec[];
}

export type SelectionSpec = Criterion | Combination | { readonly kind: 'all' };

/** Spaces make a union, and commas an intersection. */
export function parseSelection(words: readonly string[], place?: Place): Combination {
  const parts = splitWords(words).map((word): SelectionSpec => {
    return { kind: 'intersection', parts: word.split(',').map((term) => parseCriterion(term, word, place)) };
  });
  return { kind: 'union', parts };
}

export function splitWords(words: readonly string[] = []): string[] {
  return words.flatMap((word) => word.split(/\s+/)).filter((word) => word !== '');
}

const TERM = /^(?<at>@)?(?:(?<up>\d*)\+)?(?:(?<method>[\w.-]+):)?(?<value>.*?)(?:\+(?<down>\d*))?$/;

function parseCriterion(text: string, word: string, place: Place | undefined): Criterion {
  const { at, up, method, value = '', down } = TERM.exec(text)?.groups ?? {};
  if (value === '') {
    const hint = word.includes(',') ? 'Write no space around a comma. It selects what both sides match.' : undefined;
    throw invalidSelector(`The selector "${word}" lacks a name`, hint, place);
  }
  if (at !== undefined && down !== undefined) {
    throw invalidSelector(
      `The selector "${text}" has both "@" and a final "+"`,
      '"@" already takes all descendants.',
      place,
    );
  }
  const depth = (steps: string | undefined): number => (steps === undefined ? 0 : Number(steps || Infinity));
  return {
    kind: 'criterion',
    text,
    method,
    value,
    parents: depth(up),
    children: depth(down),
    childrensParents: at !== undefined,
    place,
  };
}

export function invalidSelector(message: string, hint?: string, place?: Place): WhError {
  return new WhError({ code: 'invalid-selector', message, hint, location: place && locatePlace(place) });
}

/** `value`, if it is one of `choices`. */
export function oneOf<const T extends string>(noun: string, value: string, choices: readonly T[], place?: Place): T {
  const found = choices.find((choice) => choice === value);
  if (found !== undefined) return found;
  throw invalidSelector(
    `Unknown ${noun} "${value}"`,
    didYouMean(value, choices) ?? `Choose from ${choices.join(', ')}.`,
    place,
  );
}

export function indirectSelectionOf(value: string, place?: Place): IndirectSelection {
  return oneOf('indirect selection', value.toLowerCase(), INDIRECT_SELECTIONS, place);
}
