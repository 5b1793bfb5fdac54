import { labelOf, type RelationNode } from '../../compile/node.ts';
import { locateSetting } from '../../project/resolve-config.ts';
import { offsetOf, spanIn, type Span } from '../places.ts';
import { occurrencesOf } from '../syntax/calls.ts';
import { contains, stringsIn, tagsIn } from '../syntax/tags.ts';
import { isYaml, scalarsOf, scalarsUnder } from '../syntax/yaml.ts';
import type { ProjectView } from '../view.ts';
import { refuse } from './edits.ts';

/** The settings whose values are names of the model's own columns. */
export const COLUMN_SETTINGS: readonly string[] = [
  'unique_key',
  'day_column',
  'partition_by',
  'order_by',
  'deleted_flag',
  'updated_at',
  'check_cols',
  'event_time',
  'merge_update_columns',
  'merge_exclude_columns',
];

/** Those that hold such names among other things. */
const MENTIONING = ['indexes', 'incremental_predicates'];

/** Where the settings of a model name one of its columns. */
export function inSettings(view: ProjectView, node: RelationNode, name: string): Span[] {
  return [...COLUMN_SETTINGS, ...MENTIONING].flatMap((setting) => {
    if (occurrencesOf(name, JSON.stringify(node.config[setting] ?? '')).length === 0) return [];
    const location = locateSetting(node.config, setting);
    const file = location && view.file(location.file);
    if (!file || file.path === view.projectFile?.path) {
      refuse(`The setting ${setting} of ${labelOf(node)} names "${name}", and other models may share it.`, location);
    }
    const offset = offsetOf(file, location);
    const values = isYaml(file) ? valuesUnderKey(file, offset) : stringsOfArgument(file.text, offset);
    const words = values.flatMap((value) => occurrencesOf(name, file.text, value));
    if (words.length === 0) refuse(`A template works out the setting ${setting} of ${labelOf(node)}.`, location);
    return words.map((word) => spanIn(file, word));
  });
}

function valuesUnderKey(file: Span['file'], offset: number): { start: number; end: number }[] {
  const key = scalarsOf(file).find(({ end }) => end > offset);
  return key ? scalarsUnder({ file, path: key.path }).filter(({ isKey }) => !isKey) : [];
}

/** From the keyword at the offset to the next. */
function stringsOfArgument(text: string, offset: number): { start: number; end: number }[] {
  const tag = tagsIn(text).findLast((each) => contains(each, offset));
  const strings = tag ? stringsIn(text, tag).filter(({ start }) => start > offset) : [];
  const next = strings.findIndex(({ start }, at) => at > 0 && text.slice(strings[at - 1]?.end, start).includes('='));
  return next === -1 ? strings : strings.slice(0, next);
}
