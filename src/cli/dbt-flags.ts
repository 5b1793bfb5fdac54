import { redact } from '../diagnostics/secrets.ts';

/** Where dbt's name for an option isn't its own in snake case. */
const RENAMED: Readonly<Record<string, string>> = {
  models: 'select',
  resourceType: 'resource_types',
  excludeResourceType: 'exclude_resource_types',
};

/** Templates get these as they take effect, and not as they were typed. */
const READ_ELSEWHERE = new Set([
  'versionCheck',
  'sendAnonymousUsageStats',
  'vars',
  'projectDir',
  'profilesDir',
  'warnErrorOptions',
  'args',
]);

/** The options of a call under dbt's names, for `flags` and `invocation_args_dict`. */
export function dbtFlags({ name, options, argv }: { name: string; options: object; argv: readonly string[] }): object {
  const given = Object.entries(options)
    .filter(([option]) => !READ_ELSEWHERE.has(option))
    .map(([option, value]: [string, unknown]) => [
      RENAMED[option] ?? option.replaceAll(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`),
      value,
    ]);
  return { ...(Object.fromEntries(given) as object), invocation_command: redact(['wh', name, ...argv].join(' ')) };
}
