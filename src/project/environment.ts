import { dependOnVariable } from '../cache/dependencies.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import { registerSecret } from '../diagnostics/secrets.ts';
import type { EnvironmentVariables } from './project.ts';

/** The value for `env_var`. From here on a secret one is hidden wherever wh prints it. */
export function readEnvVar(env: EnvironmentVariables, name: string): string | undefined {
  dependOnVariable('env', name);
  const value = Object.hasOwn(env, name) ? env[name] : undefined;
  if (value !== undefined && /^(DBT|WH)_ENV_SECRET/.test(name)) registerSecret(value);
  return value;
}

export function missingEnvVar(name: string): WhError {
  return new WhError({
    code: 'missing-env-var',
    message: `The environment variable ${name} isn't set.`,
    hint: `Set it, or give a default: env_var('${name}', '...').`,
  });
}

/** One of dbt's settings, such as `TARGET`, under either of its prefixes. Empty counts as unset. */
export function dbtSetting(env: EnvironmentVariables, name: string): string | undefined {
  return [env[`DBT_ENGINE_${name}`], env[`DBT_${name}`]].find((value) => value !== undefined && value !== '');
}
