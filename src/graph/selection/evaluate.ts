import type { NodeId } from '../../compile/node.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { nearest } from '../../diagnostics/suggest.ts';
import { locatePlace } from '../../project/place.ts';
import type { Graph } from '../graph.ts';
import { methodFor, type Method, type Search } from './methods.ts';
import { byLooseName } from './names.ts';
import type { Combination, Criterion, IndirectSelection, SelectionSpec } from './spec.ts';

type Ids = ReadonlySet<NodeId>;

interface Found {
  readonly ids: Ids;
  /** Tests that join them if their other parents are selected too. */
  readonly waiting: Ids;
  /** Whether it rests on a comparison with an earlier run. */
  readonly comparesRuns: boolean;
}

/** Works out what selectors select, and notes those that match nothing. */
export class Evaluation {
  /** Each is a warning unless the project's behaviour makes it an error. */
  readonly misses: Diagnostic[] = [];

  constructor(
    private readonly graph: Graph,
    private readonly search: Search,
    private readonly indirect: IndirectSelection,
  ) {}

  evaluate(spec: SelectionSpec, isExcluded = false): Found {
    if (spec.kind === 'all') return { ids: new Set(this.graph.nodes.keys()), waiting: new Set(), comparesRuns: false };
    return spec.kind === 'criterion' ? this.match(spec, isExcluded) : this.combine(spec, isExcluded);
  }

  private match(criterion: Criterion, isExcluded: boolean): Found {
    const { graph, search } = this;
    const method = methodFor(criterion, search);
    let matched = graph.order.filter(method.matches);
    // Without strict selectors this finds nothing, as in dbt.
    if (matched.length === 0 && criterion.method === undefined && search.project.behaviour.strict_selectors) {
      matched = graph.order.filter(byLooseName(criterion.value));
    }
    const comparesRuns = method.comparesRuns ?? false;
    const isHarmless = comparesRuns || (!method.values && (isExcluded || criterion.place !== undefined));
    if (matched.length === 0 && !isHarmless) this.noteMiss(criterion, method, isExcluded);

    const start = matched.map(({ id }) => id);
    const below = graph.descendants(start, criterion.childrensParents ? Infinity : criterion.children);
    const above = criterion.childrensParents
      ? graph.ancestors([...start, ...below])
      : graph.ancestors(start, criterion.parents);
    return {
      ...this.withTests(new Set([...start, ...below, ...above]), criterion.indirect ?? this.indirect),
      comparesRuns,
    };
  }

  private withTests(ids: Ids, mode: IndirectSelection): Pick<Found, 'ids' | 'waiting'> {
    if (mode === 'empty') return { ids, waiting: new Set() };
    const tests = [...this.graph.descendants(ids, 1)].filter((id) => this.isTest(id));
    if (mode === 'eager') return { ids: new Set([...ids, ...tests]), waiting: new Set() };
    return { ids: this.admit(ids, tests, mode), waiting: new Set(tests) };
  }

  /** `ids` with those of `tests` whose parents are all selected or, if `buildable`, lie above what is. */
  private admit(ids: Ids, tests: Iterable<NodeId>, mode: 'cautious' | 'buildable'): Ids {
    const { graph } = this;
    const above = mode === 'buildable' ? graph.ancestors(ids) : undefined;
    const isThere = (id: NodeId): boolean =>
      ids.has(id) || (above !== undefined && (above.has(id) || graph.node(id).kind === 'source'));
    return new Set([...ids, ...[...tests].filter((test) => graph.node(test).parents.every(isThere))]);
  }

  private combine({ kind, parts }: Combination, isExcluded: boolean): Found {
    const missesBefore = this.misses.length;
    const found = parts.map((part, index) => this.evaluate(part, isExcluded || (kind === 'difference' && index > 0)));
    const selected = found.map(({ ids }) => ids);
    const possible = found.map((one) => new Set([...one.ids, ...one.waiting]));
    const direct = combineSets(kind, selected);
    const waiting = new Set(combineSets(kind, possible));
    for (const id of direct) waiting.delete(id);
    const mode = this.indirect;
    const admits = kind !== 'difference' && (mode === 'cautious' || mode === 'buildable');
    const ids = admits
      ? this.admit(
          direct,
          [...waiting].filter((id) => this.isTest(id)),
          mode,
        )
      : direct;

    const comparesRuns = found.some((one) => one.comparesRuns);
    const terms = parts.flatMap((part) => (part.kind === 'criterion' && !part.place ? part.text : []));
    if (terms.length > 1 && ids.size === 0 && !comparesRuns && !isExcluded && this.misses.length === missesBefore) {
      const hint = 'A comma selects what both sides match. For either of them, write a space.';
      this.misses.push({
        code: 'empty-selector',
        message: `The selector "${terms.join(',')}" matches nothing`,
        hint,
        severity: this.severityOfMiss(false),
      });
    }
    return { ids, waiting, comparesRuns };
  }

  private isTest(id: NodeId): boolean {
    const { kind } = this.graph.node(id);
    return kind === 'test' || kind === 'unit_test';
  }

  /** A tag may have no nodes today, but a name that matches nothing is a slip. */
  private severityOfMiss(isOfName: boolean): 'error' | 'warning' {
    const { strict_selectors: isStrict, safeguards } = this.search.project.behaviour;
    return isStrict || (isOfName && safeguards.strict_selectors) ? 'error' : 'warning';
  }

  private noteMiss(
    { text, value, place }: Criterion,
    { values, namesNodes = false }: Method,
    isExcluded: boolean,
  ): void {
    const guess = values && nearest(value, new Set(this.graph.order.flatMap((node) => values(node))));
    const at = text.lastIndexOf(value);
    this.misses.push({
      code: 'empty-selector',
      severity: this.severityOfMiss(namesNodes && !isExcluded),
      message: `The selector "${text}" matches nothing`,
      hint:
        guess === undefined || guess === value
          ? undefined
          : `Did you mean "${text.slice(0, at)}${guess}${text.slice(at + value.length)}"?`,
      location: place && locatePlace(place),
    });
  }
}

function combineSets(kind: Combination['kind'], sets: readonly Ids[]): Ids {
  const [first = new Set<NodeId>(), ...others] = sets;
  if (others.length === 0) return first;
  if (kind === 'union') return new Set(sets.flatMap((set) => [...set]));
  if (kind === 'intersection') return new Set([...first].filter((id) => others.every((other) => other.has(id))));
  return new Set([...first].filter((id) => !others.some((other) => other.has(id))));
}
