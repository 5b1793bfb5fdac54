import { spawnSync } from 'node:child_process';
import type { Result, TestProject } from '../support/project.ts';

/** With the path of a real dbt in this variable, the tests that compare with dbt record what it does. */
export const RECORDING_DBT = process.env['RECORD_WITH_DBT'];

export function runDbt(project: TestProject, args: string[]): Result {
  const env = { ...process.env, ...project.env, DO_NOT_TRACK: '1', DBT_USE_COLORS: 'false', TZ: 'UTC' };
  const { status, stdout, stderr } = spawnSync(RECORDING_DBT!, args, { cwd: project.root, env, encoding: 'utf8' });
  return { code: status ?? -1, stdout, stderr, output: stdout + stderr };
}

/** JSON with each list of plain values on one line. */
export function readableJson(value: unknown, indent = ''): string {
  const inner = `${indent}  `;
  if (Array.isArray(value)) {
    if (!value.some((item) => typeof item === 'object' && item !== null))
      return `[${value.map((item) => JSON.stringify(item)).join(', ')}]`;
    return `[\n${value.map((item) => inner + readableJson(item, inner)).join(',\n')}\n${indent}]`;
  }
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  const lines = entries.map(([key, item]) => `${inner}${JSON.stringify(key)}: ${readableJson(item, inner)}`);
  return lines.length === 0 ? '{}' : `{\n${lines.join(',\n')}\n${indent}}`;
}
