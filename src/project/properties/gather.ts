import type { Problems } from '../../diagnostics/diagnostic.ts';
import { formatLocation } from '../../diagnostics/location.ts';
import { locatePlace } from '../place.ts';
import type { DescribedEntry, Properties } from '../properties.ts';
import type { PropertiesFile } from './file.ts';
import { applyOverride, type SourceOverride } from './sources.ts';

/** The files of one package as a whole. `overrides` are those of other packages for this one's sources. */
export function gatherProperties(
  files: readonly PropertiesFile[],
  overrides: readonly SourceOverride[],
  problems: Problems,
): Properties {
  const byName = <T extends DescribedEntry>(
    noun: string,
    list: (file: PropertiesFile) => readonly T[],
    nameOf = (entry: T) => entry.name,
  ): Map<string, T> => {
    const entries = new Map<string, T>();
    for (const entry of files.flatMap(list)) {
      const name = nameOf(entry);
      const earlier = entries.get(name);
      if (!earlier) entries.set(name, entry);
      else {
        const message = `The ${noun} "${name}" is also described at ${formatLocation(locatePlace(earlier.place))}`;
        problems.add({
          code: 'duplicate-entry',
          message,
          hint: 'Keep one of the two.',
          location: locatePlace(entry.place),
        });
      }
    }
    return entries;
  };
  const sources = byName(
    'source table',
    (file) => file.sources,
    (table) => `${table.sourceName}.${table.name}`,
  );
  return {
    models: byName('model', (file) => file.models),
    seeds: byName('seed', (file) => file.seeds),
    snapshots: byName('snapshot', (file) => file.snapshots),
    analyses: byName('analysis', (file) => file.analyses),
    singularTests: byName('test', (file) => file.singularTests),
    macros: byName('macro', (file) => file.macros),
    sources: [...sources.values()].map((table) => {
      const override = overrides.find(({ written }) => written.name === table.sourceName);
      return override ? applyOverride(table, { ...override, reading: reportingTo(problems, override) }) : table;
    }),
    unitTests: [
      ...byName(
        'unit test',
        (file) => file.unitTests,
        (test) => `${test.model}.${test.name}`,
      ).values(),
    ],
    exposures: [...byName('exposure', (file) => file.exposures).values()],
    groups: [...byName('group', (file) => file.groups).values()],
    semantic: files.flatMap((file) => file.semantic),
  };
}

function reportingTo(problems: Problems, { reading }: SourceOverride): SourceOverride['reading'] {
  return { ...reading, checking: { ...reading.checking, problems } };
}
