import type { Option } from 'commander';
import { dbtSetting } from '../project/environment.ts';
import type { Io } from './io.ts';

/** The flags that dbt also takes from the environment. Those that say where the project is are read with it. */
const FROM_ENVIRONMENT = new Set([
  'debug',
  'defer',
  'defer-state',
  'empty',
  'event-time-end',
  'event-time-start',
  'fail-fast',
  'favor-state',
  'full-refresh',
  'log-format',
  'log-level',
  'partial-parse',
  'quiet',
  'state',
  'store-failures',
  'use-colors',
  'warn-error',
  'warn-error-options',
  'write-json',
]);

/** `DBT_FULL_REFRESH=true` as `--full-refresh`. They go before the call's own arguments, which therefore win. */
export function argumentsFromEnvironment(options: readonly Option[], env: Io['env']): string[] {
  return options.flatMap(({ long = '', negate, required }) => {
    const name = long.replace(/^--(no-)?/, '');
    const value = FROM_ENVIRONMENT.has(name) ? dbtSetting(env, name.replaceAll('-', '_').toUpperCase()) : undefined;
    if (value === undefined) return [];
    if (required) return [`${long}=${value}`];
    return /^(1|true|t|yes|y|on)$/i.test(value) === negate ? [] : [long];
  });
}
