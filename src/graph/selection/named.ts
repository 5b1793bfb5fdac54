import { didYouMean } from '../../diagnostics/suggest.ts';
import { isData, type Data } from '../../project/data.ts';
import { within, type Place } from '../../project/place.ts';
import type { NamedSelector } from '../../project/project.ts';
import {
  indirectSelectionOf,
  invalidSelector,
  oneOf,
  parseSelection,
  type Criterion,
  type SelectionSpec,
} from './spec.ts';

const KEYS = [
  'method',
  'value',
  'parents',
  'parents_depth',
  'children',
  'children_depth',
  'childrens_parents',
  'indirect_selection',
  'exclude',
  'description',
];

interface Reading {
  readonly selectors: readonly NamedSelector[];
  /** The selectors that led here. */
  readonly trail: readonly string[];
}

/** The definition of an entry of `selectors.yml`. */
export function namedSpec(name: string, selectors: readonly NamedSelector[]): SelectionSpec {
  return follow(name, { selectors, trail: [] }, undefined);
}

function follow(name: string, { selectors, trail }: Reading, from: Place | undefined): SelectionSpec {
  const selector = selectors.find((candidate) => candidate.name === name);
  if (!selector) {
    const names = selectors.map((candidate) => candidate.name);
    const others = names.length > 0 ? `It has ${names.join(', ')}.` : 'To select by name or tag, use --select.';
    throw invalidSelector(`selectors.yml has no selector "${name}"`, didYouMean(name, names) ?? others, from);
  }
  if (trail.includes(name)) {
    throw invalidSelector(
      `These selectors use each other in a cycle: ${[...trail, name].join(' -> ')}`,
      undefined,
      from,
    );
  }
  return readDefinition(selector.definition, selector.place, { selectors, trail: [...trail, name] });
}

function readDefinition(definition: unknown, place: Place, reading: Reading): SelectionSpec {
  if (typeof definition === 'string') return parseSelection([definition], place);
  if (!isData(definition)) throw invalidSelector('A selector must be text or a mapping', undefined, place);
  const operator = (['union', 'intersection'] as const).find((key) => key in definition);
  if (operator) return readCombination(operator, definition, place, reading);
  const [only, ...others] = Object.entries(definition);
  const term =
    only && others.length === 0 && !KEYS.includes(only[0]) ? { method: only[0], value: only[1] } : definition;
  const criterion = readCriterion(term, place);
  const base = criterion.method === 'selector' ? follow(criterion.value, reading, place) : criterion;
  return 'exclude' in definition
    ? { kind: 'difference', parts: [base, readExclusion(definition, place, reading)] }
    : base;
}

function readCombination(
  kind: 'union' | 'intersection',
  definition: Data,
  place: Place,
  reading: Reading,
): SelectionSpec {
  const extra = Object.keys(definition).find((key) => key !== kind);
  if (extra !== undefined) {
    throw invalidSelector(
      `"${extra}" can't stand beside "${kind}"`,
      `Make it an item of the ${kind}.`,
      within(place, extra),
    );
  }
  const parts: SelectionSpec[] = [];
  const exclusions: SelectionSpec[] = [];
  for (const [item, at] of itemsOf(definition, kind, place)) {
    if (isData(item) && 'exclude' in item && !('method' in item)) exclusions.push(readExclusion(item, at, reading));
    else parts.push(readDefinition(item, at, reading));
  }
  return exclusions.length === 0 ? { kind, parts } : { kind: 'difference', parts: [{ kind, parts }, ...exclusions] };
}

function readExclusion(holder: Data, place: Place, reading: Reading): SelectionSpec {
  return {
    kind: 'union',
    parts: itemsOf(holder, 'exclude', place).map(([item, at]) => readDefinition(item, at, reading)),
  };
}

function itemsOf(holder: Data, key: string, place: Place): [unknown, Place][] {
  const items = holder[key];
  if (!Array.isArray(items)) throw invalidSelector(`"${key}" must be a list`, undefined, within(place, key));
  return items.map((item, index) => [item, within(place, key, index)]);
}

function readCriterion(term: Data, place: Place): Criterion {
  for (const key of Object.keys(term)) oneOf('setting', key, KEYS, within(place, key));
  const { method, value, indirect_selection: indirect } = term;
  const isScalar = typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
  if (typeof method !== 'string' || !isScalar) {
    throw invalidSelector(
      'This selector needs a "method" and one "value"',
      'Write it as "method: tag" and "value: nightly".',
      place,
    );
  }
  const depth = (key: string): number => {
    const steps = Number(term[`${key}_depth`] ?? Infinity);
    if (!(steps >= 0))
      throw invalidSelector(`"${key}_depth" must be a whole number`, undefined, within(place, `${key}_depth`));
    return term[key] ? steps || Infinity : 0;
  };
  return {
    kind: 'criterion',
    text: `${method}:${value}`,
    method,
    value: String(value),
    parents: depth('parents'),
    children: depth('children'),
    childrensParents: Boolean(term['childrens_parents']),
    indirect:
      typeof indirect === 'string' ? indirectSelectionOf(indirect, within(place, 'indirect_selection')) : undefined,
    place,
  };
}
