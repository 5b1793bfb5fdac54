import type { Node } from '../../compile/node.ts';
import { isData } from '../../project/data.ts';
import type { Project } from '../../project/project.ts';
import { compareVersions } from '../../project/properties/nodes.ts';
import { withPlainScalars } from '../../project/yaml-scalars.ts';
import { byState } from './modified.ts';
import { byPath, byQualifiedName, fileNames, looseNames, pathsOf, type Matcher } from './names.ts';
import type { SavedState } from './saved-state.ts';
import { invalidSelector, oneOf, type Criterion } from './spec.ts';
import { wildcard } from './wildcard.ts';

export interface Search {
  readonly project: Project;
  readonly state: SavedState;
}

export interface Method {
  readonly matches: Matcher;
  /** The values that would find this node. Absent where the value is known to be spelt right. */
  readonly values?: (node: Node) => readonly string[];
  /** It compares with an earlier run, so that finding nothing is an answer and no slip. */
  readonly comparesRuns?: boolean;
  /** It takes a name or a path, and not a property that no node may have just now. */
  readonly namesNodes?: boolean;
}

/** wh builds none of these, but a dbt project's selectors may name them. */
const ABSENT_KINDS = ['metric', 'semantic_model', 'saved_query', 'function'];
export const RESOURCE_TYPES = [
  'model',
  'seed',
  'snapshot',
  'source',
  'test',
  'unit_test',
  'analysis',
  'exposure',
  ...ABSENT_KINDS,
];

type MakeMethod = (criterion: Criterion, search: Search) => Method;

const byValues = (values: (node: Node) => readonly string[], pattern: string): Method => {
  const matches = wildcard(pattern);
  return { matches: (node) => values(node).some(matches), values };
};

const METHODS: Readonly<Record<string, MakeMethod>> = {
  fqn: ({ value }) => ({
    matches: byQualifiedName(value),
    values: (node) => (node.kind === 'test' ? [] : looseNames(node)),
  }),
  path: ({ value }, { project }) => ({ matches: byPath(value, project), values: pathsOf }),
  file: ({ value }) => byValues(fileNames, value),
  tag: ({ value }) => byValues((node) => node.tags, value),
  group: ({ value }) => byValues(({ config }) => (config.group === undefined ? [] : [config.group]), value),
  package: ({ value }, { project }) => byValues((node) => [node.packageName], value === 'this' ? project.name : value),
  test_name: ({ value }) => byValues(testNames, value),
  source: bySource,
  exposure: ({ value }) => byDottedName('exposure', value),
  unit_test: ({ value }) => byDottedName('unit_test', value),
  config: byConfig,
  resource_type({ value, place }) {
    const kind = oneOf('resource type', value, RESOURCE_TYPES, place);
    return { matches: (node) => node.kind === kind };
  },
  access({ value, place }) {
    const access = oneOf('access', value, ['private', 'protected', 'public'], place);
    return { matches: (node) => node.kind === 'model' && (node.config.access ?? 'protected') === access };
  },
  test_type({ value, place }) {
    const type = oneOf('test type', value, ['generic', 'singular', 'data', 'unit', 'schema'], place);
    if (type === 'unit') return { matches: (node) => node.kind === 'unit_test' };
    if (type === 'data') return { matches: (node) => node.kind === 'test' };
    if (type === 'singular') return { matches: (node) => node.kind === 'test' && !node.generic };
    return { matches: (node) => node.kind === 'test' && node.generic !== undefined };
  },
  version({ value, place }) {
    const stage = oneOf('version', value, ['latest', 'prerelease', 'old', 'none'], place);
    return { matches: (node) => stageOf(node) === stage };
  },
  state: (criterion, { project, state }) => ({ matches: byState(criterion, project, state), comparesRuns: true }),
  result({ value, place }, { state }) {
    const statuses = [
      'success',
      'error',
      'fail',
      'warn',
      'pass',
      'skipped',
      'partial success',
      'no-op',
      'runtime error',
    ];
    const ids = state.withStatus(oneOf('result', value, statuses, place));
    return { matches: (node) => ids.has(node.id), comparesRuns: true };
  },
  source_status({ value, place }, { state }) {
    oneOf('source status', value, ['fresher'], place);
    const ids = state.fresherSources();
    return { matches: (node) => ids.has(node.id), comparesRuns: true };
  },
  ...Object.fromEntries(ABSENT_KINDS.map((kind) => [kind, (): Method => ({ matches: () => false })])),
};

const BY_NAME = new Set(['fqn', 'path', 'file', 'source', 'exposure', 'unit_test']);

export function methodFor(criterion: Criterion, search: Search): Method {
  const { method = impliedMethod(criterion.value), place } = criterion;
  const name = oneOf('selector method', method.startsWith('config.') ? 'config' : method, Object.keys(METHODS), place);
  return { ...(METHODS[name] as MakeMethod)(criterion, search), namesNodes: BY_NAME.has(name) };
}

function impliedMethod(value: string): string {
  if (/[/\\]/.test(value)) return 'path';
  return /\.(sql|py|csv)$/i.test(value) ? 'file' : 'fqn';
}

function testNames(node: Node): string[] {
  if (node.kind === 'unit_test') return [node.name];
  return node.kind === 'test' && node.generic ? [node.generic.name] : [];
}

function stageOf(node: Node): string | undefined {
  if (node.kind !== 'model') return undefined;
  if (node.version === undefined) return 'none';
  const order = compareVersions(node.version, node.latestVersion ?? node.version);
  return ['old', 'latest', 'prerelease'][Math.sign(order) + 1];
}

/** `source`, `source.table` or `package.source.table`. */
function bySource({ value, place }: Criterion): Method {
  const parts = value.split('.');
  if (parts.length > 3) {
    throw invalidSelector(
      `"source:${value}" has too many parts`,
      'Write source:NAME, source:NAME.TABLE or source:PACKAGE.NAME.TABLE.',
      place,
    );
  }
  const patterns = (parts.length === 3 ? parts : ['*', ...parts]).map(wildcard);
  return {
    matches: (node) =>
      node.kind === 'source' &&
      [node.packageName, node.sourceName, node.name].every((part, index) => patterns[index]?.(part) ?? true),
    values: (node) => (node.kind === 'source' ? [node.sourceName, `${node.sourceName}.${node.name}`] : []),
  };
}

function byDottedName(kind: Node['kind'], value: string): Method {
  // The id of a versioned model's unit test ends in that version, as `wh ls` prints it.
  const names = ({ name, id }: Node): string[] => [name, id.slice(id.lastIndexOf(`.${name}`) + 1)];
  const prefix = (node: Node): string => (value.includes('.') ? `${node.packageName}.` : '');
  return byValues((node) => (node.kind === kind ? names(node).map((name) => prefix(node) + name) : []), value);
}

function byConfig({ method = '', value, place }: Criterion): Method {
  const keys = method.split('.').slice(1);
  if (keys.length === 0)
    throw invalidSelector('"config" needs the name of a setting', 'Write config.materialized:table.', place);
  const values = (node: Node): string[] => {
    if (node.kind === 'unit_test' || node.kind === 'exposure') return [];
    const setting = keys.reduce<unknown>((held, key) => (isData(held) ? held[key] : undefined), node.config);
    // A source has no materialization in dbt.
    if (node.kind === 'source' && keys[0] === 'materialized') return [];
    return [withPlainScalars(setting)]
      .flat()
      .filter((item) => typeof item !== 'object' && item !== undefined)
      .map(String);
  };
  const wanted = keys[0] === 'severity' || /^(true|false)$/i.test(value) ? value.toLowerCase() : value;
  return { matches: (node) => values(node).some((held) => held === wanted || held === value), values };
}
