// Where properties files name a column.
import { isRelationNode } from '../../analyze/relations.ts';
import { labelOf, type Node, type TestNode, type UnitTestNode } from '../../compile/node.ts';
import { callsIn } from '../../compile/written-calls.ts';
import { locatePlace, within, type Place } from '../../project/place.ts';
import { spanIn, type Span } from '../places.ts';
import { documentationOf } from '../symbols/definition.ts';
import { entryOf } from '../symbols/symbol.ts';
import { occurrencesOf } from '../syntax/calls.ts';
import { scalarsOf, scalarsUnder, valueAt, type YamlScalar } from '../syntax/yaml.ts';
import type { ProjectView } from '../view.ts';
import { refuse } from './edits.ts';

/** Whether the node's table has the column that is renamed. */
type HasIt = (node: Node | undefined) => boolean;

/** The column's own entries, constraints, and the rows of unit tests. */
export function inProperties(view: ProjectView, name: string, hasIt: HasIt): Span[] {
  const { graph, project } = view.workspace;
  for (const { written, place } of project.packages.flatMap(({ properties }) => properties.semantic)) {
    if (hasIt(named(view, String(written['model']))) && occurrencesOf(name, JSON.stringify(written)).length > 0) {
      refuse(`A semantic model mentions "${name}".`, locatePlace(place));
    }
  }
  return graph.order.flatMap((node) => {
    if (node.kind === 'unit_test') return inUnitTest(view, node, name, hasIt);
    if (!isRelationNode(node)) return [];
    const place = entryOf(view, node)?.place;
    const hasConstraints = [...node.columns, ...('constraints' in node ? [node] : [])].some(
      ({ constraints }) => constraints.length > 0,
    );
    return [
      ...(hasIt(node) ? documentationOf(view, node, name) : []),
      ...(place && hasConstraints ? inConstraints(view, place, name, hasIt(node), hasIt) : []),
    ];
  });
}

function inConstraints(view: ProjectView, place: Place, name: string, isOwn: boolean, hasIt: HasIt): Span[] {
  const isMeant = ({ path, isKey }: YamlScalar): boolean => {
    const at = path.lastIndexOf('constraints');
    if (isKey || at === -1) return false;
    const target = (): string => valueAt({ file: place.file, path: path.slice(0, at + 2) }, 'to')?.text ?? '';
    return path[at + 2] === 'to_columns'
      ? hasIt(named(view, target()))
      : isOwn && ['columns', 'expression'].includes(String(path[at + 2]));
  };
  return wordsIn(view, place, scalarsUnder(place).filter(isMeant), name);
}

/** The keys of a test that hold no column, whatever their text. */
const NO_COLUMNS = new Set<unknown>([
  'name',
  'description',
  'test_name',
  'to',
  'values',
  'tags',
  'meta',
  'severity',
  'alias',
]);

/** The arguments of a generic test. `field` is a column of `to`, and any other is taken for one of the tested node. */
export function inTest(
  view: ProjectView,
  { file, offset, subject, generic }: TestNode,
  name: string,
  hasIt: HasIt,
): Span[] {
  const first = scalarsOf(file).find(({ end }) => end > offset);
  const path = first?.path.slice(0, first.path.findLastIndex((key) => typeof key === 'number') + 1) ?? [];
  const [ofSubject, ofTarget] = [
    view.workspace.graph.nodes.get(subject ?? ''),
    named(view, String(generic?.arguments['to'])),
  ].map(hasIt);
  const isMeant = (scalar: YamlScalar): boolean => {
    const keys = scalar.path.slice(path.length + 1);
    if (scalar.isKey || scalar.path.length === path.length || keys.some((key) => NO_COLUMNS.has(key))) return false;
    return (keys.includes('field') ? ofTarget : ofSubject) === true && !/^\s*(?:ref|source)\(/.test(scalar.text);
  };
  return wordsIn(view, { file, path }, scalarsUnder({ file, path }).filter(isMeant), name);
}

function inUnitTest(view: ProjectView, test: UnitTestNode, name: string, hasIt: HasIt): Span[] {
  const { given, expect, place } = test.definition;
  const subject = view.workspace.graph.nodes.get(test.subject);
  const fixtures = [
    { ...expect, node: subject, place: within(place, 'expect') },
    ...given.map((one, at) => ({
      ...one,
      node: one.input === 'this' ? subject : named(view, one.input),
      place: within(place, 'given', at),
    })),
  ];
  return fixtures
    .filter(({ node }) => hasIt(node))
    .flatMap(({ format, rows, fixture, place: at }) => {
      const scalars = scalarsUnder(at, 'rows');
      if (format === 'dict')
        return wordsIn(
          view,
          at,
          scalars.filter(({ isKey, path }) => isKey && path.length === at.path.length + 3),
          name,
        );
      const text =
        typeof rows === 'string'
          ? rows
          : view.files.find((file) => file.name === fixture && file.path.endsWith(format))?.text;
      const columns = format === 'csv' ? (text?.trimStart().split('\n')[0] ?? '') : (text ?? '');
      if (occurrencesOf(name, columns).length === 0) return [];
      if (format === 'sql' || fixture !== undefined)
        refuse(`A fixture of the unit test ${labelOf(test)} has "${name}".`, locatePlace(at));
      return wordsIn(
        view,
        at,
        scalars.filter(({ isKey }) => !isKey),
        name,
      ).slice(0, 1);
    });
}

function named(view: ProjectView, call: string): Node | undefined {
  const [reference] = callsIn(call);
  return reference && view.findNode(reference);
}

/** A word between single quotes inside a value is text of SQL, and no column. */
function wordsIn(view: ProjectView, place: Place, scalars: readonly YamlScalar[], name: string): Span[] {
  const file = view.file(place.file.path);
  if (!file) return [];
  return scalars.flatMap((scalar) => {
    const isText = (at: number): boolean => {
      const before = file.text.slice(scalar.start, at);
      return (file.text[scalar.start - 1] === "'" ? before.split("''") : before.split("'")).length % 2 === 0;
    };
    return occurrencesOf(name, file.text, scalar)
      .filter(({ start }) => !isText(start))
      .map((word) => spanIn(file, word));
  });
}
