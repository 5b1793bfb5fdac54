import { isData } from '../../project/data.ts';
import type { TestProperties } from '../../project/properties.ts';
import type { Generic } from '../generic-test.ts';
import type { Reference } from '../node.ts';
import { callsIn } from '../written-calls.ts';

const PLAIN_ARGUMENTS = new Map([
  ['unique', 'column_name'],
  ['not_null', 'column_name'],
  ['accepted_values', 'column_name values'],
  ['relationships', 'column_name field to'],
]);

/** For the commonest tests as they are usually written, what running their macro would tell. */
export function plainReferences(
  { name, arguments: args }: Generic,
  { config }: TestProperties,
): Reference[] | undefined {
  if (PLAIN_ARGUMENTS.get(name) !== Object.keys(args).sort().join(' ') || 'where' in config.values) return undefined;
  const { column_name: column, field = '', values = [], to } = args;
  if (!Array.isArray(values) || ![column, field, ...(values as unknown[])].every(isPlain)) return undefined;
  if (to === undefined) return [];
  return typeof to === 'string' && /^ref\('\w+'\)$/.test(to) ? callsIn(to) : undefined;
}

/** Neither a template nor a call. */
function isPlain(argument: unknown): boolean {
  return typeof argument === 'string' ? !/[{(]/.test(argument) : !Array.isArray(argument) && !isData(argument);
}
