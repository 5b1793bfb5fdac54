// What the name under the cursor stands for.
import type { NodeAnalysis } from '../../analyze/node-analysis.ts';
import { isRelationNode } from '../../analyze/relations.ts';
import type { Macro } from '../../compile/compiler.ts';
import type { Node, RelationNode } from '../../compile/node.ts';
import type { Place } from '../../project/place.ts';
import type { DescribedEntry } from '../../project/properties.ts';
import { spanIn, type Cursor, type Span, type TextFile } from '../places.ts';
import { referenceOf, writtenCalls, type WrittenCall } from '../syntax/calls.ts';
import { contains } from '../syntax/tags.ts';
import { isYaml, scalarsOf, valueAt } from '../syntax/yaml.ts';
import type { ProjectView } from '../view.ts';
import { columnsWritten, type ColumnName } from './columns.ts';

export type Meaning =
  | { readonly kind: 'node'; readonly node: RelationNode }
  | { readonly kind: 'macro'; readonly macro: Macro }
  | { readonly kind: 'var' | 'doc'; readonly name: string }
  /** Several names if a join merges columns. `within` is the node in whose SQL or YAML it is written. */
  | { readonly kind: 'column'; readonly names: readonly ColumnName[]; readonly within: Node };

export interface ProjectSymbol {
  readonly span: Span;
  readonly meaning: Meaning;
}

export async function symbolAt(view: ProjectView, { file, offset }: Cursor): Promise<ProjectSymbol | undefined> {
  const written = symbolsIn(view, file).find(({ span }) => contains(span, offset));
  if (written || isYaml(file)) return written;
  const node = view.nodeAt(file, offset);
  // Mentions are known only of the text that was compiled, which a broken template isn't.
  if (node?.file.text !== file.text) return undefined;
  const analysis = (await view.analyze([node])).get(node.id);
  return analysis && columnAt(view, analysis, offset);
}

function columnAt(view: ProjectView, analysis: NodeAnalysis, offset: number): ProjectSymbol | undefined {
  const found = columnsWritten(view, analysis).find(({ span, isExact }) => isExact && contains(span, offset));
  return found && { span: found.span, meaning: { kind: 'column', names: found.names, within: analysis.node } };
}

/** The symbols that can be told without analysing any SQL. */
export function symbolsIn(view: ProjectView, file: TextFile, named?: string): ProjectSymbol[] {
  const isWanted = ({ callee, strings }: WrittenCall): boolean =>
    named === undefined || [callee, ...strings].some(({ text }) => text.endsWith(named));
  const called = writtenCalls(file)
    .filter(isWanted)
    .flatMap((call) => symbolOfCall(view, file, call) ?? []);
  return isYaml(file) ? [...called, ...describedIn(view, file), ...testsIn(view, file)] : called;
}

function symbolOfCall(view: ProjectView, file: TextFile, call: WrittenCall): ProjectSymbol | undefined {
  const { callee, strings, defines } = call;
  const reference = referenceOf(call);
  const node = reference && view.findNode(reference);
  if (reference) return node && { span: spanIn(file, reference.word), meaning: { kind: 'node', node } };
  const name = strings[callee.text === 'doc' ? strings.length - 1 : 0];
  if ((callee.text === 'var' || callee.text === 'doc') && name) {
    return { span: spanIn(file, name), meaning: { kind: callee.text, name: name.text } };
  }
  const macro = defines
    ? view.macros.find(
        (one) =>
          one.file.path === file.path &&
          contains({ start: one.offset, end: one.offset + one.text.length - 1 }, callee.start),
      )
    : view.findMacro(callee.text, file);
  return macro && { span: spanIn(file, callee), meaning: { kind: 'macro', macro } };
}

/** The entry of a node in YAML. A versioned model has one for all its versions. */
export function entryOf(view: ProjectView, node: RelationNode): DescribedEntry | undefined {
  if (node.kind === 'source') return node.table;
  const section = node.kind === 'seed' ? 'seeds' : node.kind === 'snapshot' ? 'snapshots' : 'models';
  const owner = node.describedAt?.split('://')[0] ?? node.packageName;
  return view.workspace.project.packages.find(({ name }) => name === owner)?.properties[section].get(node.name);
}

/** The names of the entries of nodes, columns and macros, and the models of unit tests. */
function describedIn(view: ProjectView, file: TextFile): ProjectSymbol[] {
  const symbols: ProjectSymbol[] = [];
  const add = (place: Place | undefined, meaning: Meaning, key = 'name'): void => {
    const value = place?.file.path === file.path ? valueAt({ file, path: place.path }, key) : undefined;
    if (value) symbols.push({ span: spanIn(file, value), meaning });
  };
  const { graph, project } = view.workspace;
  for (const node of graph.order) {
    const subject = node.kind === 'unit_test' ? graph.nodes.get(node.subject) : undefined;
    if (node.kind === 'unit_test' && subject && isRelationNode(subject))
      add(node.definition.place, { kind: 'node', node: subject }, 'model');
    if (!isRelationNode(node)) continue;
    add(entryOf(view, node)?.place, { kind: 'node', node });
    for (const { name, place } of node.columns)
      add(place, { kind: 'column', names: [{ node: node.id, column: name }], within: node });
  }
  for (const { name, place } of project.packages.flatMap(({ properties }) => [...properties.macros.values()])) {
    const macro = place.file.path === file.path ? view.findMacro(name, file) : undefined;
    if (macro) add(place, { kind: 'macro', macro });
  }
  return symbols;
}

/** A generic test is the macro `test_NAME`. */
function testsIn(view: ProjectView, file: TextFile): ProjectSymbol[] {
  return scalarsOf(file).flatMap((scalar): ProjectSymbol[] => {
    const list = scalar.path.at(scalar.isKey ? -3 : -2);
    const macro =
      (list === 'tests' || list === 'data_tests') && view.findMacro(scalar.text.replace(/[^.]+$/, 'test_$&'), file);
    return macro ? [{ span: spanIn(file, scalar), meaning: { kind: 'macro', macro } }] : [];
  });
}
