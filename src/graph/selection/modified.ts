import { hash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Node } from '../../compile/node.ts';
import { seedChecksum, sourceChecksum } from '../../project/checksum.ts';
import { isData, omit, type Data } from '../../project/data.ts';
import { settingName } from '../../project/layer.ts';
import type { Project } from '../../project/project.ts';
import { writtenSettings } from '../../project/resolve-config.ts';
import { TypedScalar } from '../../template/index.ts';
import { macroChanges } from './modified-macros.ts';
import type { Matcher } from './names.ts';
import type { SavedState } from './saved-state.ts';
import { oneOf, type Criterion } from './spec.ts';

/** Whether a node differs, in one respect, from its entry in the saved manifest. */
type Check = (node: Node, old: Data) => boolean;

const ASPECTS = ['body', 'configs', 'relation', 'persisted_descriptions', 'contract', 'macros'] as const;
const STATES = ['new', 'old', 'modified', 'unmodified', ...ASPECTS.map((aspect) => `modified.${aspect}`)];

export function byState({ value, place }: Criterion, project: Project, state: SavedState): Matcher {
  const wanted = oneOf('state', value, STATES, place);
  const oldOf = entryFinder(state);
  if (wanted === 'new') return (node) => oldOf(node) === undefined;
  if (wanted === 'old') return (node) => oldOf(node) !== undefined;

  const checks: Record<string, Check> = {
    body: bodyChanged,
    configs: (node, old) => differ(omit(settingsOf(node), NOT_COMPARED), omit(savedSettings(old), NOT_COMPARED)),
    relation: relationChanged,
    persisted_descriptions: (node, old) => descriptionsChanged(node, old, project.behaviour.persist_descriptions),
    contract: contractChanged,
    macros: macroChanges(project, state),
    place: (node, old) => differ(node.fqn, old['fqn']),
  };
  const [, aspect] = wanted.split('.');
  const applied = Object.entries(checks).filter(([name]) => aspect === undefined || name === aspect);
  return (node) => {
    // A new node counts as modified in every respect, except that its macros may be old.
    const old = oldOf(node) ?? (aspect === 'macros' ? {} : undefined);
    const isModified = old === undefined || applied.some(([, check]) => check(node, old));
    return wanted === 'unmodified' ? !isModified : isModified;
  };
}

function entryFinder(state: SavedState): (node: Node) => Data | undefined {
  const sections = ['nodes', 'sources', 'exposures', 'unit_tests'].map((name) => state.section(name));
  // The id of a generic test ends in a hash, which wh and dbt needn't agree on.
  const tests = Object.values(state.section('nodes')).filter((old) => old?.['resource_type'] === 'test');
  const byName = new Map(tests.map((old) => [`${String(old?.['package_name'])}.${String(old?.['name'])}`, old]));
  return (node) =>
    sections.find((section) => node.id in section)?.[node.id] ??
    (node.kind === 'test' ? byName.get(`${node.packageName}.${node.name}`) : undefined);
}

function bodyChanged(node: Node, old: Data): boolean {
  if (node.kind === 'seed') return field(old, 'checksum')['checksum'] !== seedChecksum(node.file);
  if (node.kind === 'source') {
    const checksum = field(old, 'config')['wh_checksum'];
    return checksum !== undefined && checksum !== sourceChecksum(node.table);
  }
  if (node.kind === 'test' && node.generic) {
    const given = (kwargs: Data): Data => omit(kwargs, ['model', 'column_name']);
    return differ(given(node.generic.arguments), given(field(field(old, 'test_metadata'), 'kwargs')));
  }
  if (node.kind === 'unit_test') {
    const { model, given, expect, overrides } = node.definition;
    return Object.entries({ model, given, expect, overrides }).some(([key, part]) => differ(part, old[key]));
  }
  if (node.kind === 'exposure') {
    const { type, owner, label, url, maturity } = node.definition;
    const parents = [field(old, 'depends_on')['nodes']].flat().filter((id) => !String(id).startsWith('metric.'));
    const fields = Object.entries({ type, owner, label, url, maturity, description: node.description });
    return (
      fields.some(([key, part]) => differ(part, old[key])) ||
      !isDeepStrictEqual(new Set(node.parents), new Set(parents))
    );
  }
  if (node.code.trim() === String(old['raw_code']).replaceAll('\r\n', '\n').trim()) return false;
  // The manifest has the code with its secrets hidden, so the file may be the same nevertheless.
  return field(old, 'checksum')['checksum'] !== hash('sha256', node.file.text.trim());
}

const NAMING = ['database', 'schema', 'alias'];
const NOT_COMPARED = [...NAMING, 'tags', 'group', 'docs'];

function relationChanged(node: Node, old: Data): boolean {
  if (node.kind === 'source') return node.table.schema !== old['schema'] || node.table.identifier !== old['identifier'];
  const [now, before] = [settingsOf(node), savedSettings(old)];
  return NAMING.some((name) => differ(now[name], before[name]));
}

function settingsOf(node: Node): Data {
  return node.kind === 'source' ? freshnessSettings(node.config) : oneSpelling(writtenSettings(node.config));
}

function savedSettings(old: Data): Data {
  if (old['resource_type'] === 'source') return freshnessSettings(old);
  return oneSpelling(field(old, 'unrendered_config'));
}

function freshnessSettings({ freshness, loaded_at_field, loaded_at_query }: Data): Data {
  return { freshness, loaded_at_field, loaded_at_query };
}

function oneSpelling(settings: Data): Data {
  const entries = Object.entries(settings).map(([key, value]): [string, unknown] => {
    const name = settingName(key);
    return [name, name.endsWith('_hook') ? [value].flat().map(hookParts) : value];
  });
  return Object.fromEntries(entries);
}

function hookParts(hook: unknown): unknown {
  if (typeof hook === 'string') return [hook, true];
  return isData(hook) ? [hook['sql'], hook['transaction'] ?? true] : hook;
}

function descriptionsChanged(node: Node, old: Data, byDefault: boolean): boolean {
  if (!('columns' in node) || node.kind === 'source') return false;
  const { relation = byDefault, columns = byDefault } = node.config.persist_docs ?? {};
  const now = Object.fromEntries(node.columns.map(({ name, description }) => [name, description]));
  const before = Object.fromEntries(savedColumns(old).map((column) => [column['name'], column['description']]));
  return (relation && differ(node.description, old['description'])) || (columns && differ(now, before));
}

function contractChanged(node: Node, old: Data): boolean {
  if (node.kind !== 'model') return false;
  const isEnforced = node.config.contract?.enforced === true;
  if (isEnforced !== (field(old, 'contract')['enforced'] === true)) return true;
  const rules = (constraints: unknown): unknown[] =>
    [constraints]
      .flat()
      .filter(isData)
      .map(({ type, expression, columns }) => ({ type, expression, columns }));
  const now = node.columns.map(({ name, dataType, constraints }) => [name, dataType, rules(constraints)]);
  const before = savedColumns(old).map(({ name, data_type, constraints }) => [name, data_type, rules(constraints)]);
  return isEnforced && (differ(now, before) || differ(rules(node.constraints), rules(old['constraints'])));
}

function savedColumns(old: Data): Data[] {
  return Object.values(field(old, 'columns')).filter(isData);
}

function field(data: Data, key: string): Data {
  return isData(data[key]) ? data[key] : {};
}

/** A manifest spells what is unset in several ways: absent, null or empty. */
function differ(a: unknown, b: unknown): boolean {
  return !isDeepStrictEqual(withoutEmpty(a), withoutEmpty(b));
}

function withoutEmpty(value: unknown): unknown {
  if (Array.isArray(value)) return value.length === 0 ? undefined : value.map(withoutEmpty);
  if (value instanceof TypedScalar) return value.plain;
  if (!isData(value)) return value === null || value === '' ? undefined : value;
  const entries = Object.entries(value)
    .map(([key, item]) => [key, withoutEmpty(item)])
    .filter(([, item]) => item !== undefined);
  return entries.length === 0 ? undefined : Object.fromEntries(entries);
}
