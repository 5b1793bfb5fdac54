import { createHash } from 'node:crypto';
import { repr } from '../../template/index.ts';
import { varsOf } from '../context/variables.ts';
import type { Description } from '../node.ts';
import type { Draft } from '../parse/draft.ts';
import type { Setup } from '../setup.ts';

export function hash(...parts: readonly unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts, inOneSpelling)).digest('hex').slice(0, 16);
}

/** The order in which settings are written makes no difference. */
function inOneSpelling(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .sort(([a], [b]) => (a < b ? -1 : 1));
}

/** Of all that decides the node's rows. Its schema isn't a part, so that two targets give the same. */
export function fingerprintOf({ project }: Setup, { node, macros, vars, envVars, reads }: Draft): string {
  const values = varsOf(project, node.packageName);
  const { tags: _tags, docs: _docs, group: _group, access: _access, freshness: _freshness, ...settings } = node.config;
  return hash(
    node.code.trim(),
    settings,
    declared(node),
    macros.map(({ text }) => text).sort(),
    Object.fromEntries(vars.map((name) => [name, values.has(name) ? repr(values.get(name) ?? null) : undefined])),
    Object.fromEntries(envVars.map((name) => [name, project.env[name]])),
    reads.runDate || macros.length > 0 ? project.timezone : undefined,
  );
}

/** How a table is reached changes none of its rows. */
const TRANSPORT = new Set(['connection', 'tls', 'timeout']);

/** What YAML says of the node besides its settings. */
function declared(node: Description): unknown {
  if (node.kind === 'test') return node.generic;
  if (node.kind === 'exposure') return [node.definition.type, node.definition.url, node.definition.owner];
  if (node.kind === 'unit_test') return [node.definition.given, node.definition.expect, node.definition.overrides];
  const columns = node.columns.map(({ name, dataType, constraints }) => [name, dataType, constraints]);
  if (node.kind === 'seed')
    return node.columns.flatMap(({ name, dataType }) => (dataType === undefined ? [] : [name, dataType]));
  if (node.kind !== 'source') return node.config.contract?.enforced ? [columns, node.constraints] : undefined;
  const loading = Object.entries(node.table.settings).filter(([name]) => !TRANSPORT.has(name));
  return [columns, Object.fromEntries(loading), node.relation, node.table.externalLocation];
}
