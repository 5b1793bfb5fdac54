import { stated, type Data } from '../data.ts';
import { locatePlace } from '../place.ts';
import type { SourceTable } from '../properties.ts';
import type { Written } from '../schema/properties.ts';
import { loadingShape, settingFaults } from '../source-settings.ts';
import { below, entryOf, layersOf, type EntryContext } from './entry.ts';
import { columnsOf } from './nodes.ts';
import { testsOf } from './tests.ts';

type WrittenSource = Written<'sources'>;
type WrittenTable = NonNullable<WrittenSource['tables']>[number];

/** A source that changes the one of the same name in another package. */
export interface SourceOverride {
  readonly packageName: string;
  readonly written: WrittenSource;
  readonly reading: EntryContext;
}

export function readSourceEntry(source: WrittenSource, reading: EntryContext): SourceTable[] {
  const shared = layersOf(source, 'source', reading);
  const sourceMeta = Object.assign({}, ...shared.map(({ values }) => values['meta'])) as Data;
  return (source.tables ?? []).map((written, index) => {
    const at = below(reading, 'tables', index);
    const table: SourceTable = {
      ...entryOf(written, at),
      settings: { ...loadingSettings(source), ...loadingSettings(written) },
      sourceName: source.name,
      sourceDescription: source.description ?? '',
      sourceMeta,
      loader: source.loader ?? '',
      database: source.database ?? undefined,
      schema: source.schema ?? source.name,
      identifier: written.identifier ?? written.name,
      quoting: { ...stated(source.quoting ?? {}), ...stated(written.quoting ?? {}) },
      layers: [...shared, ...layersOf(written, 'source', at)],
      columns: columnsOf(written, at),
      tests: testsOf(written, at),
      external: written.external ?? undefined,
    };
    for (const { setting, message } of settingFaults(table.settings, loadingSettings(written))) {
      const place = setting in source && !(setting in written) ? reading.place : at.place;
      reading.checking.problems.add({ code: 'invalid-setting', message, location: locatePlace(place, setting) });
    }
    return table;
  });
}

export function applyOverride(table: SourceTable, { written: source, reading }: SourceOverride): SourceTable {
  const index = source.tables?.findIndex(({ name }) => name === table.name) ?? -1;
  const written: WrittenTable = source.tables?.[index] ?? { name: table.name };
  const at = below(reading, 'tables', index);
  return {
    ...table,
    description: written.description ?? table.description,
    settings: { ...table.settings, ...loadingSettings(source), ...loadingSettings(written) },
    sourceDescription: source.description ?? table.sourceDescription,
    loader: source.loader ?? table.loader,
    database: source.database ?? table.database,
    schema: source.schema ?? table.schema,
    identifier: written.identifier ?? table.identifier,
    quoting: { ...table.quoting, ...stated(source.quoting ?? {}), ...stated(written.quoting ?? {}) },
    layers: [...table.layers, ...layersOf(source, 'source', reading), ...layersOf(written, 'source', at)],
    columns: written.columns ? columnsOf(written, at) : table.columns,
    tests: written.data_tests || written.tests ? testsOf(written, at) : table.tests,
    external: written.external ?? table.external,
  };
}

function loadingSettings(written: Data): SourceTable['settings'] {
  return Object.fromEntries(Object.entries(written).filter(([key]) => key in loadingShape));
}
