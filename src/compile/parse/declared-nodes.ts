import { Problems } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import type { ConfigLayer, NodeConfig, ResourceKind } from '../../project/config.ts';
import { externalLocationOf } from '../../project/external-location.ts';
import { locatePlace } from '../../project/place.ts';
import type { Package } from '../../project/project.ts';
import type { DescribedEntry, Exposure, SourceTable, UnitTest } from '../../project/properties.ts';
import { resolveConfig } from '../../project/resolve-config.ts';
import { renderSync } from '../../template/index.ts';
import { embeddedTemplate } from '../embedded.ts';
import type { NodeDescription, SourceNode } from '../node.ts';
import { callsIn, namesNoNode } from '../written-calls.ts';
import { NO_NEEDS, type NodeDraft, type Needs, type Parsing } from './draft.ts';
import { addMentions } from './mentions.ts';
import { plainContext } from './phase.ts';

// The nodes that YAML alone defines.

type Common = Pick<
  NodeDescription,
  'name' | 'packageName' | 'fqn' | 'file' | 'code' | 'config' | 'tags' | 'description'
>;

function common(
  kind: ResourceKind,
  entry: DescribedEntry & { readonly layers: readonly ConfigLayer[] },
  packageName: string,
  parent: string | undefined,
  { setup, docs, problems }: Parsing,
): Common {
  const { name, file, place, layers } = entry;
  const fqn = [packageName, ...file.folders, ...(parent === undefined ? [] : [parent]), name];
  const config: NodeConfig = resolveConfig(
    setup.project,
    { kind, fqn, layers, locate: () => locatePlace(place) },
    problems,
  );
  const description = docs.describe(entry.description, packageName, place, problems);
  return { name, packageName, fqn, file, code: '', config, tags: config.tags, description };
}

export function parseSource(table: SourceTable, packageName: string, parsing: Parsing): NodeDraft<SourceNode> {
  const { docs, problems } = parsing;
  const { sourceName, name, database, schema, identifier, place } = table;
  const {
    engine,
    project: { target },
  } = parsing.setup;
  const origin = originOf(table);
  const sourceDescription = docs.describe(table.sourceDescription, packageName, place, problems);
  const shared = common('source', table, packageName, sourceName, parsing);
  const node: NodeDescription<SourceNode> = {
    ...shared,
    kind: 'source',
    id: `source.${packageName}.${sourceName}.${name}`,
    sourceName,
    table: {
      ...table,
      sourceDescription,
      quoting: { ...shared.config.quoting, ...table.quoting },
      externalLocation: externalLocationOf(table, shared.config, problems),
    },
    origin,
    relation: {
      database: database === target.database ? undefined : database,
      schema: origin && engine.sharesSchemas && schema === sourceName ? `${target.schema}_${schema}` : schema,
      name: identifier,
    },
    columns: docs.describeColumns(table.columns, packageName, problems),
  };
  const needs = node.origin && node.config.enabled ? loadingNeeds(node, parsing) : NO_NEEDS;
  return { ...needs, node, start: place };
}

function originOf({ settings }: SourceTable): SourceNode['origin'] {
  if (settings.path !== undefined) return 'files';
  return settings.connection === undefined ? undefined : 'database';
}

/** `connection` is left out: a new password changes nothing, and only a load needs one. */
function loadingNeeds({ table, packageName }: NodeDescription<SourceNode>, { setup, problems }: Parsing): Needs {
  const { path, where, masks = {}, load = 'full' } = table.settings;
  const { usage, globals } = plainContext(setup, packageName);
  const note = (setting: string, text = ''): void => {
    const template = problems.attempt(() => embeddedTemplate(text, () => locatePlace(table.place, setting)));
    if (!template) return;
    addMentions(template, setup.macros, packageName, usage);
    // A var that it lacks may be given to the run that loads it.
    new Problems().attempt(() => renderSync(template, globals, { undefined: 'chainable' }));
  };
  note('path', path);
  const runDate = usage.names.has('run_date') || (path === undefined && load !== 'full');
  note('where', where);
  for (const mask of Object.values(masks)) note('masks', /^[\w.]+$/.test(mask) ? `{{ ${mask} }}` : mask);
  const { macros, vars, envVars } = usage;
  return {
    references: [],
    macros: [...macros],
    vars: [...vars],
    envVars: [...envVars],
    reads: { ...NO_NEEDS.reads, runDate },
  };
}

/** One for each version of the model that it covers. Its subject is filled in when it is linked. */
export function parseUnitTest(definition: UnitTest, owner: Package, parsing: Parsing): NodeDraft[] {
  const { model, name, place, versions } = definition;
  const base = common('unit_test', definition, owner.name, model, parsing);
  checkFixtures(definition, owner, parsing.problems);
  const declared = owner.properties.models.get(model)?.versions.map(({ version }) => version) ?? [];
  const covered = declared.filter(
    (version) => (versions?.include?.includes(version) ?? true) && !versions?.exclude?.includes(version),
  );
  return (declared.length === 0 ? [undefined] : covered).map((version) => {
    const id = `unit_test.${owner.name}.${model}.${name}${version === undefined ? '' : `_v${version}`}`;
    const node = { ...base, kind: 'unit_test', id, subject: '', definition } as const;
    const subject = { name: model, version };
    return { ...NO_NEEDS, references: [subject], subject, node, start: place };
  });
}

function checkFixtures({ given, expect, place }: UnitTest, { files }: Package, problems: Problems): void {
  for (const [index, { fixture, format }] of [expect, ...given].entries()) {
    if (
      fixture === undefined ||
      files.fixtures.some(({ name, path }) => name === fixture && path.endsWith(`.${format}`))
    )
      continue;
    const others = files.fixtures.map(({ name }) => name).filter((name) => name !== fixture);
    problems.add({
      code: 'unknown-fixture',
      message: `There is no ${format} fixture named "${fixture}".`,
      hint:
        didYouMean(fixture, others) ??
        `Put it in tests/fixtures/${fixture}.csv with format: csv, or ${fixture}.sql with format: sql.`,
      location: locatePlace(place, ...(index === 0 ? ['expect'] : ['given', index - 1]), 'fixture'),
    });
  }
}

export function parseExposure(definition: Exposure, packageName: string, parsing: Parsing): NodeDraft {
  const id = `exposure.${packageName}.${definition.name}`;
  const node = {
    ...common('exposure', definition, packageName, undefined, parsing),
    kind: 'exposure',
    id,
    definition,
  } as const;
  const references = definition.dependsOn.flatMap((text, index) => {
    const calls = callsIn(text);
    if (calls.length === 0 && !/^\s*metric\(/.test(text)) {
      parsing.problems.add({ ...namesNoNode(text), location: locatePlace(definition.place, 'depends_on', index) });
    }
    return calls;
  });
  return { ...NO_NEEDS, references, node, start: definition.place };
}
