import { locate } from '../../diagnostics/location.ts';
import { resolveConfig } from '../../project/resolve-config.ts';
import {
  isHive,
  isPython,
  type NodeDescription,
  type ModelNode,
  type Reference,
  type SeedNode,
  type TestNode,
} from '../node.ts';
import { isStrict } from '../setup.ts';
import { callsIn } from '../written-calls.ts';
import { checkSettings } from './check-settings.ts';
import type { Definition } from './definitions.ts';
import { findDaySlips } from './day-slips.ts';
import { codeOf, discover, type Subject } from './discover.ts';
import { NO_NEEDS, offsetAt, type NodeDraft, type Parsing } from './draft.ts';
import { withRelation } from './naming.ts';
import { declarePythonModel } from './python.ts';
import { whyUnsupported } from './support.ts';
import { keepTemplate, templateOf } from './templates.ts';

type FileNode = ModelNode | SeedNode | TestNode;
type Described = NodeDescription<FileNode>;

/** A node whose template is faulty still gets a draft, so that what refers to it isn't reported as well. */
export function parseDefinition(definition: Definition, parsing: Parsing): NodeDraft<FileNode> | undefined {
  const { setup, problems } = parsing;
  const { file, start, packageName } = definition;
  const describe = describer(definition, parsing);

  const found = problems.attempt(() => {
    const { run, mention } = isPython(definition) ? pythonCode(file) : templateCode(definition, parsing);
    return discover<FileNode>(setup, { packageName, start, describe, run, mention }, problems);
  });
  const draft = found ?? problems.attempt(() => ({ ...NO_NEEDS, node: describe([], problems, true), start }));
  if (!draft) return undefined;
  const { node, references } = draft;
  checkSettings(setup, node, problems);
  if (node.config.enabled && !isPython(definition) && isStrict(setup, packageName))
    problems.add(...findDaySlips(file, isHive(node) ? 'hive' : setup.engine.dialect.syntax));
  const unsupported = node.kind === 'test' ? undefined : whyUnsupported(setup, node);
  if (unsupported !== undefined) Object.assign(node, { unsupported });

  const more = foreignKeys(node);
  return more.length === 0 ? draft : { ...draft, references: [...references, ...more] };
}

function describer(definition: Definition, { setup, docs, problems: found }: Parsing): Subject<FileNode>['describe'] {
  const { kind, name, packageName, fqn, file, start, code, properties, describedIn, version, latestVersion } =
    definition;
  const id = `${kind}.${packageName}.${name}${version === undefined ? '' : `.v${version}`}`;
  const description = properties ? docs.describe(properties.description, describedIn, properties.place, found) : '';
  const columns = docs.describeColumns(properties?.columns ?? [], describedIn, found);
  const describedAt =
    properties && properties.file !== file ? `${describedIn}://${properties.file.packagePath}` : undefined;
  const { constraints = [], deprecationDate, timeSpine } = properties ?? {};
  const modelFields = { columns, constraints, version, latestVersion, deprecationDate, timeSpine };
  const fieldsByKind = {
    model: modelFields,
    snapshot: modelFields,
    analysis: modelFields,
    seed: { columns },
    test: { scope: { kind: 'table' } },
  };

  // As in dbt, a Python model is a table whatever its folder says.
  const byLanguage = isPython(definition) ? [{ values: { materialized: 'table' }, locate: () => locate(file, 0) }] : [];

  return (calls, problems, partial) => {
    const layers = [...byLanguage, ...(properties?.layers ?? []), ...calls];
    const config = resolveConfig(
      setup.project,
      { kind, fqn, layers, partial, locate: () => locate(file, offsetAt(start)) },
      problems,
    );
    const node = { kind, id, name, packageName, fqn, file, code, config, tags: config.tags, description, describedAt };
    return withRelation(setup, Object.assign(node, fieldsByKind[kind]) as Omit<Described, 'relation'>);
  };
}

function templateCode(definition: Definition, { setup }: Parsing): Pick<Subject, 'run' | 'mention'> {
  const template = templateOf(definition, () => offsetAt(definition.start));
  if (definition.kind !== 'snapshot') keepTemplate(setup, definition.file, template);
  return codeOf(setup, template, definition.packageName);
}

function pythonCode(file: Definition['file']): Pick<Subject, 'run' | 'mention'> {
  return { run: (context) => declarePythonModel(file, context), mention: () => undefined };
}

/** The table that a foreign key points at has to be there first. */
function foreignKeys(node: Described): Reference[] {
  if (node.kind !== 'model' || !node.config.contract?.enforced) return [];
  const constraints = [node, ...node.columns].flatMap((part) => part.constraints);
  return constraints.flatMap(({ to = '' }) => callsIn(to)).filter(({ name }) => name !== node.name);
}
