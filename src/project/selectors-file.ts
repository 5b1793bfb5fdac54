import { join } from 'node:path';
import * as z from 'zod';
import { readIfPresent } from './files.ts';
import { locatePlace, within } from './place.ts';
import type { NamedSelector } from './project.ts';
import { renderYaml, type YamlContext } from './render-yaml.ts';
import { optional, values } from './schema/values.ts';
import { locator, readMapping, validate, type Checking } from './validate.ts';

/** The entries of `selectors.yml`. Their definitions are read when one is used. */
export function readSelectors(root: string, context: YamlContext, checking: Checking): NamedSelector[] {
  const file = checking.problems.attempt(() => readIfPresent(root, join(root, 'selectors.yml')));
  if (!file) return [];
  const { text, flag, mapping, anything } = values();
  const entry = z.strictObject({
    name: text,
    definition: z.union([text, mapping]),
    ...optional({ description: text, default: flag }),
  });
  const schema = z.strictObject(optional({ selectors: z.array(entry), version: anything, anchors: anything }));

  const place = { file, path: [] };
  const data = readMapping(file, checking);
  const rendered = data && renderYaml(data, place, { context, checking });
  const entries = (rendered && validate(schema, rendered, locator(place), checking))?.selectors ?? [];
  return entries.map(({ name, definition, default: isDefault }, index) => {
    const refuse = (key: string, message: string): void =>
      checking.problems.add({
        code: 'invalid-setting',
        message,
        location: locatePlace(place, 'selectors', index, key),
      });
    const earlier = entries.slice(0, index);
    if (earlier.some((other) => other.name === name)) refuse('name', `Two selectors are named "${name}"`);
    if (isDefault && earlier.some((other) => other.default)) refuse('default', 'Only one selector can be the default');
    return { name, isDefault: isDefault ?? false, definition, place: within(place, 'selectors', index, 'definition') };
  });
}
