import type { Problems } from '../diagnostics/diagnostic.ts';
import type { NodeConfig } from './config.ts';
import { locatePlace } from './place.ts';
import type { SourceTable } from './properties.ts';
import type { Data } from './yaml.ts';

const PLACEHOLDERS: Readonly<Record<string, RegExp>> = {
  newstyle: /\{\{|\}\}|\{(\w+)\}/g,
  oldstyle: /%%|%\((\w+)\)[sd]/g,
  template: /\$\$|\$\{?((?<=\{)\w+(?=\})|(?<!\{)\w+)(?:(?<=\{\w+)\})?/g,
};

/** What to print in place of a source's table, from `external_location` in its settings or their `meta`. */
export function externalLocationOf(table: SourceTable, config: NodeConfig, problems: Problems): string | undefined {
  const { name, identifier, schema, database, place } = table;
  const fields: Data = { name, identifier, schema, database, ...config.meta, ...config };
  const { external_location: pattern, formatter } = fields;
  if (typeof pattern !== 'string') return undefined;
  const placeholder = PLACEHOLDERS[typeof formatter === 'string' ? formatter : 'newstyle'];
  const location = pattern.replace(placeholder ?? /$^/, (whole, field: string | undefined) => {
    if (field === undefined) return whole.charAt(0);
    const value = fields[field];
    if (typeof value === 'string' || typeof value === 'number') return String(value);
    problems.add({
      code: 'invalid-setting',
      message: `The external_location of "${name}" has ${whole}, which nothing fills`,
      hint: 'It can use name, identifier, schema and the keys of meta.',
      location: locatePlace(place),
    });
    return whole;
  });
  return location.includes('(') || location.startsWith("'") ? location : `'${location}'`;
}
