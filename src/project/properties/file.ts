import type * as z from 'zod';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { ResourceKind } from '../config.ts';
import { isData, omit, stated, type Data } from '../data.ts';
import { settingName } from '../layer.ts';
import type { KeyPath } from '../place.ts';
import type { ProjectFile } from '../project.ts';
import type {
  Exposure,
  Fixture,
  Group,
  MacroProperties,
  NodeProperties,
  SemanticEntry,
  SourceTable,
  UnitTest,
} from '../properties.ts';
import { renderYaml, type YamlContext } from '../render-yaml.ts';
import { propertiesSchema, READ_PAST, type Written } from '../schema/properties.ts';
import { TEMPLATED_SETTINGS } from '../source-settings.ts';
import { locator, readMapping, validate, type Checking } from '../validate.ts';
import { below, entryOf, layersOf, type EntryContext } from './entry.ts';
import { readNode } from './nodes.ts';
import { readSemanticEntries } from './semantic.ts';
import { readSourceEntry, type SourceOverride } from './sources.ts';

/** What one YAML file declares. */
export interface PropertiesFile {
  readonly models: readonly NodeProperties[];
  readonly seeds: readonly NodeProperties[];
  readonly snapshots: readonly NodeProperties[];
  readonly analyses: readonly NodeProperties[];
  readonly singularTests: readonly NodeProperties[];
  readonly macros: readonly MacroProperties[];
  readonly sources: readonly SourceTable[];
  readonly overrides: readonly SourceOverride[];
  readonly unitTests: readonly UnitTest[];
  readonly exposures: readonly Exposure[];
  readonly groups: readonly Group[];
  readonly semantic: readonly SemanticEntry[];
  readonly diagnostics: readonly Diagnostic[];
}

/** What a file holds, rendered and checked against the schema. */
export interface CheckedYaml {
  readonly written: z.infer<ReturnType<typeof propertiesSchema>>;
  readonly semantic: readonly SemanticEntry[];
}

/** This is most of the work of reading a properties file. */
export function checkYaml(file: ProjectFile, context: YamlContext, checking: Checking, isDbt: boolean): CheckedYaml {
  const place = { file, path: [] };
  const data = readMapping(file, checking);
  if (data && isDbt) dropFinalLineBreak(data, file.text);
  const freeForm = { keys: FREE_FORM_KEYS, isDbt };
  const rendered = data && renderYaml(omit(data, READ_PAST), place, { context, checking, isLate, freeForm });
  return {
    written: (rendered && validate(propertiesSchema(), rendered, locator(place), checking)) ?? {},
    semantic: readSemanticEntries(data ?? {}, { file, place, checking }, context),
  };
}

export function readEntries(file: ProjectFile, { written, semantic }: CheckedYaml, checking: Checking): PropertiesFile {
  const { problems } = checking;
  const place = { file, path: [] };
  const each = <Key extends keyof typeof written, T>(
    key: Key,
    read: (entry: Written<Key>, at: EntryContext) => T | T[],
  ): T[] => (written[key] ?? []).flatMap((entry, index) => read(entry, below({ file, place, checking }, key, index)));
  const node = (kind: ResourceKind) => (entry: Parameters<typeof readNode>[0], at: EntryContext) =>
    readNode(entry, kind, at);
  return {
    models: each('models', node('model')),
    seeds: each('seeds', node('seed')),
    snapshots: each('snapshots', node('snapshot')),
    analyses: each('analyses', node('analysis')),
    singularTests: each('data_tests', node('test')),
    macros: each('macros', readMacro),
    sources: each('sources', (source, at) => (source.overrides ? [] : readSourceEntry(source, at))),
    overrides: each('sources', (source, reading) =>
      source.overrides ? [{ packageName: source.overrides, written: source, reading }] : [],
    ),
    unitTests: each('unit_tests', readUnitTest),
    exposures: each('exposures', readExposure),
    groups: each('groups', (group, at) => ({ ...entryOf(group, at), owner: stated(group.owner) })),
    semantic,
    diagnostics: [...problems.errors, ...problems.warnings],
  };
}

const FREE_FORM_KEYS = new Set(['config', 'meta', 'tests', 'data_tests', 'overrides', 'external']);

const LATE_KEYS = new Set(['description', 'tests', 'data_tests', 'loaded_at_query', 'pre_hook', 'post_hook']);
const SEMANTIC_KEYS = new Set(['metrics', 'semantic_model', 'derived_semantics', 'dimension', 'entity']);
const LATE_IN_SOURCES = new Set<string>(TEMPLATED_SETTINGS);

/** These call macros, `doc()` or `run_date`, so they are rendered with the node. */
function isLate(path: KeyPath): boolean {
  const [holder, last] = path.slice(-2);
  // Deeper down, the keys are the user's own, such as the names of columns.
  const isOfEntry = (typeof holder === 'number' || holder === 'config') && !path.some(holdsOwnKeys);
  if (!isOfEntry || typeof last !== 'string') return false;
  const key = settingName(last);
  return LATE_KEYS.has(key) || SEMANTIC_KEYS.has(key) || (path[0] === 'sources' && LATE_IN_SOURCES.has(key));
}

function holdsOwnKeys(key: KeyPath[number]): boolean {
  return key === 'meta' || key === 'rows' || key === 'external';
}

/**
 * dbt trims a file before it reads it, so a block of text that ends the file lacks its last line break. That shows in
 * descriptions and in the ids of tests. Settings are left alone, since a model would count as changed.
 */
function dropFinalLineBreak(data: Data, text: string): void {
  let holder: object = data;
  for (let key = Object.keys(holder).at(-1); key !== undefined && key !== 'config'; key = Object.keys(holder).at(-1)) {
    const value: unknown = Reflect.get(holder, key);
    if (typeof value === 'string' && value.endsWith('\n')) {
      const lastLine = text.trimEnd().split('\n').at(-1)?.trim() ?? '';
      if (value.trimEnd().endsWith(lastLine)) Reflect.set(holder, key, value.trimEnd());
    }
    if (!isData(value) && !Array.isArray(value)) return;
    holder = value;
  }
}

function readMacro(macro: Written<'macros'>, at: EntryContext): MacroProperties {
  return {
    ...entryOf(macro, at),
    meta: { ...macro.meta, ...macro.config?.meta },
    arguments: macro.arguments?.map(stated) ?? [],
  };
}

function readUnitTest(test: Written<'unit_tests'>, at: EntryContext): UnitTest {
  const fixture = (written: Written<'unit_tests'>['expect']): Fixture => ({
    ...stated(written),
    format: written.format ?? 'dict',
  });
  const { macros, vars, env_vars } = test.overrides ?? {};
  return {
    ...entryOf(test, at),
    model: test.model,
    given: (test.given ?? []).map((given) => ({ ...fixture(given), input: given.input })),
    expect: fixture(test.expect),
    overrides: { macros: macros ?? {}, vars: vars ?? {}, env_vars: env_vars ?? {} },
    versions: test.versions ? stated(test.versions) : undefined,
    layers: layersOf(test, 'unit_test', at),
  };
}

function readExposure(exposure: Written<'exposures'>, at: EntryContext): Exposure {
  const { type, label, url, maturity, owner, depends_on: dependsOn = [] } = stated(exposure);
  const layers = layersOf(exposure, 'exposure', at);
  return { ...entryOf(exposure, at), type, label, url, maturity, owner: stated(owner), dependsOn, layers };
}
