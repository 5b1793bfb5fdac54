import type { Problems } from '../diagnostics/diagnostic.ts';
import type { NodeConfig } from './config.ts';
import type { Data } from './data.ts';
import { locatePlace } from './place.ts';
import type { SourceTable } from './properties.ts';
import { withPlainScalars } from './yaml-scalars.ts';

/** For each `formatter`: a doubled mark, which stands for itself, or a placeholder with the name of its field. */
const PLACEHOLDERS = new Map<unknown, RegExp>([
  ['newstyle', /\{\{|\}\}|\{\w+\}/g],
  ['oldstyle', /%%|%\(\w+\)[sd]/g],
  ['template', /\$\$|\$\w+|\$\{\w+\}/g],
]);

/** What to print in place of a source's table, from `external_location` in its settings or their `meta`. */
export function externalLocationOf(table: SourceTable, config: NodeConfig, problems: Problems): string | undefined {
  const { name, identifier, schema, database, place } = table;
  const fields: Data = { name, identifier, schema, database, ...config.meta, ...config };
  const { external_location: pattern, formatter } = fields;
  if (typeof pattern !== 'string') return undefined;
  const refuse = (message: string, hint: string): void =>
    problems.add({ code: 'invalid-setting', message, hint, location: locatePlace(place) });
  const placeholder = PLACEHOLDERS.get(formatter ?? 'newstyle');
  if (!placeholder) {
    refuse(`The formatter of "${name}" is unknown`, `Choose one of ${[...PLACEHOLDERS.keys()].join(', ')}.`);
    return undefined;
  }
  const location = pattern.replace(placeholder, (whole) => {
    const field = /\w+/.exec(whole)?.[0];
    if (field === undefined) return whole.charAt(0);
    const value = withPlainScalars(fields[field]);
    if (typeof value === 'string' || typeof value === 'number') return String(value);
    refuse(
      `The external_location of "${name}" has ${whole}, which nothing fills`,
      'It can use name, identifier, schema and the keys of meta.',
    );
    return whole;
  });
  return location.includes('(') || location.startsWith("'") ? location : `'${location}'`;
}
