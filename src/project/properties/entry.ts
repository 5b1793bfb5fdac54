import type { ConfigLayer, ResourceKind } from '../config.ts';
import { isData, type Data } from '../data.ts';
import { checkLayer } from '../layer.ts';
import { within, type Place } from '../place.ts';
import type { ProjectFile } from '../project.ts';
import type { DescribedEntry } from '../properties.ts';
import { locator, type Checking } from '../validate.ts';

/** Where an entry is written, and how its faults are reported. */
export interface EntryContext {
  readonly file: ProjectFile;
  readonly place: Place;
  readonly checking: Checking;
}

export function below(reading: EntryContext, ...path: Place['path']): EntryContext {
  return { file: reading.file, checking: reading.checking, place: within(reading.place, ...path) };
}

export function entryOf(
  written: { name: string; description?: string | null | undefined },
  { file, place }: EntryContext,
): DescribedEntry {
  return { name: written.name, description: written.description ?? '', file, place };
}

/** Settings that dbt first had beside `config:`, and now has in it. */
const BESIDE_CONFIG = ['meta', 'tags', 'docs', 'group', 'access', 'freshness', 'loaded_at_field', 'loaded_at_query'];

export function layersOf(written: Data, kind: ResourceKind, { place, checking }: EntryContext): ConfigLayer[] {
  const layers: ConfigLayer[] = [];
  const beside = BESIDE_CONFIG.filter((key) => written[key] !== undefined);
  if (beside.length > 0) {
    layers.push({ values: Object.fromEntries(beside.map((key) => [key, written[key]])), locate: locator(place) });
  }
  if (isData(written['config'])) layers.push({ values: written['config'], locate: locator(within(place, 'config')) });
  return layers.map((layer) => checkLayer(layer, kind, checking));
}
