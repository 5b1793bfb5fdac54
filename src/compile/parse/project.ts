// Splits a project into units, each a node with the tests that are declared on it. A unit is parsed only if the cache
// doesn't have it, or if something that it was made from has changed.
import { dependOn, digest, EVERYTHING, type Recall, type Stamped } from '../../cache/index.ts';
import { Problems } from '../../diagnostics/diagnostic.ts';
import type { Package } from '../../project/project.ts';
import type { DescribedEntry } from '../../project/properties.ts';
import { isRunaway } from '../../template/index.ts';
import type { NodeDescription, NodeId, SourceNode } from '../node.ts';
import { parseExposure, parseSource, parseUnitTest } from './declared-nodes.ts';
import { findDefinitions, type Definition } from './definitions.ts';
import { dependOnNeeds, openUnits } from './dependencies.ts';
import type { NodeDraft, Parsing, Unit } from './draft.ts';
import { parseDefinition } from './file-nodes.ts';
import { parseGenericTests } from './generic-tests.ts';
import { UnitCodec, type UnitOrigin } from './stored-unit.ts';

/** `stamps` has, for each enabled node, that of all that its unit was made from. */
export function parseProject(parsing: Parsing): { drafts: NodeDraft[]; stamps: ReadonlyMap<NodeId, string> } {
  const units = new Units(parsing);
  for (const definition of findDefinitions(parsing)) units.addDefinition(definition);
  for (const owner of parsing.setup.project.packages) units.addDeclared(owner);
  return units;
}

class Units {
  readonly drafts: NodeDraft[] = [];
  readonly stamps = new Map<NodeId, string>();
  private readonly parsing: Parsing;
  private readonly recall: Recall;

  constructor(parsing: Parsing) {
    this.parsing = parsing;
    this.recall = openUnits(parsing);
  }

  addDefinition(definition: Definition): void {
    const { kind, file, name, version, properties } = definition;
    const inputs = file.stamp + this.stampOf(properties);
    const key = `${kind} ${file.path} ${name} ${version ?? ''}`;
    this.add(key, inputs, (own) => withTests(definition, own), definition);
  }

  /** The nodes that YAML alone defines are quickly made, and a source may hold a password, so only tests are stored. */
  addDeclared(owner: Package): void {
    const { sources, unitTests, exposures, models } = owner.properties;
    const packageName = owner.name;
    for (const table of sources) {
      const { file, tests, columns } = table;
      const key = `${packageName} ${table.sourceName} ${table.name}`;
      const { value, stamp } = this.add(`source ${key}`, this.stampOf(table), (own) => [
        parseSource(table, packageName, own),
      ]);
      const [source] = value.drafts;
      if (!source || (tests.length === 0 && columns.every((column) => column.tests.length === 0))) continue;
      const declaration = { subject: source.node as NodeDescription<SourceNode>, packageName, file, tests };
      this.add(`tests ${key}`, stamp, (own) => parseGenericTests(declaration, own), { file, code: '' });
    }
    const fixtures = digest(owner.files.fixtures.map(({ path }) => path).join());
    for (const test of unitTests) {
      const inputs = this.stampOf(test) + this.stampOf(models.get(test.model)) + fixtures;
      this.add(`unit_test ${packageName} ${test.model} ${test.name}`, inputs, (own) => parseUnitTest(test, owner, own));
    }
    for (const exposure of exposures) {
      const key = `exposure ${packageName} ${exposure.name}`;
      this.add(key, this.stampOf(exposure), (own) => [parseExposure(exposure, packageName, own)]);
    }
  }

  /** Only a unit with an origin is stored for later commands. */
  private add(key: string, inputs: string, parse: (own: Parsing) => NodeDraft[], origin?: UnitOrigin): Stamped<Unit> {
    const { setup, docs, problems } = this.parsing;
    const work = (): Unit => {
      const own = new Problems();
      const drafts = own.attempt(() => parse({ setup, docs, problems: own })) ?? [];
      if (own.errors.length > 0) dependOn(EVERYTHING);
      for (const draft of drafts) dependOnNeeds(draft);
      return { drafts, diagnostics: [...own.errors, ...own.warnings] };
    };
    const unit = this.recall(key, inputs, work, origin && new UnitCodec(setup, origin, work));
    const { drafts, diagnostics } = unit.value;
    problems.add(...diagnostics);
    if (diagnostics.some(isRunaway)) problems.throwIfAny();
    this.drafts.push(...drafts);
    for (const { node } of drafts) if (node.config.enabled) this.stamps.set(node.id, unit.stamp);
    return unit;
  }

  private stampOf(entry: DescribedEntry | undefined): string {
    return entry ? (this.parsing.setup.project.propertyStamps.get(entry.file.path) ?? '') : '';
  }
}

function withTests(definition: Definition, parsing: Parsing): NodeDraft[] {
  const draft = parseDefinition(definition, parsing);
  if (!draft) return [];
  const { properties, describedIn: packageName } = definition;
  if (!properties || draft.node.kind === 'test' || draft.node.kind === 'analysis') return [draft];
  return [
    draft,
    ...parseGenericTests({ subject: draft.node, packageName, file: properties.file, tests: properties.tests }, parsing),
  ];
}
