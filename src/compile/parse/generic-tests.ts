import type { Problems } from '../../diagnostics/diagnostic.ts';
import type { Location } from '../../diagnostics/location.ts';
import type { ConfigLayer } from '../../project/config.ts';
import { locatePlace } from '../../project/place.ts';
import type { ProjectFile } from '../../project/project.ts';
import type { ColumnProperties, TestProperties } from '../../project/properties.ts';
import { resolveConfig } from '../../project/resolve-config.ts';
import { hasJinja, renderNative, renderSync, toJs } from '../../template/index.ts';
import { embeddedTemplate } from '../embedded.ts';
import { renderArguments, testCall, testMacro, unknownTest, type Generic } from '../generic-test.ts';
import type { NodeDescription, Reference, RelationNode, TestNode } from '../node.ts';
import { isStrict, type Setup } from '../setup.ts';
import { discover, type Subject } from './discover.ts';
import { NO_NEEDS, type NodeDraft, type Parsing } from './draft.ts';
import { addMentions } from './mentions.ts';
import { withRelation } from './naming.ts';
import { plainContext } from './phase.ts';
import { plainReferences } from './plain-tests.ts';
import { modelArgument, testIdentity } from './test-identity.ts';
import { isLibraryTest, scopeOf } from './test-scope.ts';

/** The YAML entry of a node that has tests. */
interface Declaration {
  readonly subject: NodeDescription<RelationNode>;
  readonly packageName: string;
  readonly file: ProjectFile;
  readonly tests: readonly TestProperties[];
}

type Described = NodeDescription<TestNode>;

export function parseGenericTests(declaration: Declaration, parsing: Parsing): NodeDraft[] {
  const drafts: NodeDraft[] = [];
  const add = (test: TestProperties, column?: ColumnProperties): void => {
    parsing.problems.attempt(() => drafts.push(parseTest(test, column, declaration, parsing)));
  };
  for (const column of declaration.subject.columns) for (const test of column.tests) add(test, column);
  for (const test of declaration.tests) add(test);
  return drafts;
}

function parseTest(
  test: TestProperties,
  column: ColumnProperties | undefined,
  declaration: Declaration,
  parsing: Parsing,
): NodeDraft {
  const { setup, problems } = parsing;
  const { subject, packageName } = declaration;
  const generic = genericOf(setup, test, column, subject);
  const isOurs = isLibraryTest(generic, setup.macros, packageName);
  const describe = describer(test, generic, column, isOurs, declaration, parsing);
  const at = (): Location => locatePlace(test.place);
  const macro = testMacro(generic, setup.macros, packageName);
  const target = referenceTo(subject, packageName);

  // The project may put a model of its own in the place of a package's, and the tests are then of that one.
  const isGone = !subject.config.enabled && subject.packageName === setup.project.name;
  const others = isOurs ? plainReferences(generic, test) : undefined;
  // In these cases there is no macro to run, or no need to.
  if (!macro || isGone || others) {
    const node = describe([], problems, false);
    const matters = !isGone && node.config.enabled && isStrict(setup, packageName);
    if (!macro && matters) throw unknownTest(generic, setup.macros, packageName, at());
    const { vars, envVars, reads } = NO_NEEDS;
    return {
      node,
      start: test.place,
      subject: target,
      references: [...(others ?? []), target],
      macros: macro ? [macro] : [],
      vars,
      envVars,
      reads,
    };
  }
  const run: Subject<TestNode>['run'] = (context, options) => {
    const args = renderArguments(generic.arguments, context.globals, options, at);
    args.set('model', context.phase.refer(target));
    renderSync(...testCall(context.bind(macro), args, at), options);
  };
  const mention: Subject<TestNode>['mention'] = (usage) => addMentions(macro, setup.macros, packageName, usage);
  return Object.assign(discover(setup, { packageName, start: test.place, describe, run, mention }, problems), {
    subject: target,
  });
}

function genericOf(
  setup: Setup,
  test: TestProperties,
  column: ColumnProperties | undefined,
  subject: Declaration['subject'],
): Generic {
  const { testName: name, namespace } = test;
  const model = modelArgument(subject);
  if (!column) {
    const written = test.arguments['column_name'];
    return {
      name,
      namespace,
      model,
      column: typeof written === 'string' ? written : undefined,
      arguments: test.arguments,
    };
  }
  const isQuoted = column.quote ?? (subject.kind === 'source' && subject.table.quoting.column);
  const sql = isQuoted ? setup.engine.dialect.quoteName(column.name) : column.name;
  return { name, namespace, model, column: sql, arguments: { column_name: sql, ...test.arguments } };
}

function referenceTo(subject: Declaration['subject'], from: string): Reference {
  const { name, packageName } = subject;
  if (subject.kind === 'source') return { name, sourceName: subject.sourceName };
  return {
    name,
    packageName: packageName === from ? undefined : packageName,
    version: subject.kind === 'model' ? subject.version : undefined,
  };
}

function describer(
  test: TestProperties,
  generic: Generic,
  column: ColumnProperties | undefined,
  isOurs: boolean,
  { subject, packageName, file }: Declaration,
  { setup, docs, problems: found }: Parsing,
): Subject<TestNode>['describe'] {
  const { id, name, alias } = testIdentity(generic, subject, packageName, test.name, isStrict(setup, packageName));
  const fqn = [packageName, ...file.folders, name];
  const locate = (): Location => locatePlace(test.place);
  const { group } = subject.config;
  const inherited: ConfigLayer[] = group === undefined ? [] : [{ values: { group }, locate }];
  if (alias !== undefined) inherited.push({ values: { alias }, isCall: true, locate });
  const written = Object.keys(test.config.values).length === 0 ? [] : [renderLayer(setup, test.config, packageName)];
  const description = docs.describe(test.description, packageName, test.place, found);
  const inheritedTags = [...(subject.kind === 'source' ? subject.tags : []), ...(column?.tags ?? [])];

  return (calls: readonly ConfigLayer[], problems: Problems, partial: boolean) => {
    const layers = [...inherited, ...calls, ...written];
    const config = resolveConfig(setup.project, { kind: 'test', fqn, layers, partial, locate }, problems);
    const tags = inheritedTags.length === 0 ? config.tags : [...new Set([...inheritedTags, ...config.tags])];
    const scope = isOurs ? scopeOf(generic, config, subject.name) : ({ kind: 'table' } as const);
    return withRelation<Described>(setup, {
      kind: 'test',
      id,
      name,
      packageName,
      fqn,
      file,
      code: '',
      config,
      tags,
      description,
      subject: subject.id,
      generic,
      scope,
    });
  };
}

/** `where` is left as it is, to be rendered for each day. */
function renderLayer(setup: Setup, layer: ConfigLayer, packageName: string): ConfigLayer {
  const entries = Object.entries(layer.values).map(([name, value]) => {
    if (name === 'where' || typeof value !== 'string' || !hasJinja(value)) return [name, value];
    const context = plainContext(setup, packageName);
    const template = embeddedTemplate(value, () => layer.locate([name]));
    return [name, toJs(renderNative(template, context.globals, context.templateOptions))];
  });
  const values = Object.fromEntries(entries) as ConfigLayer['values'];
  return { values, isCall: true, locate: (path) => layer.locate(path) };
}
