import { didYouMean } from '../../diagnostics/suggest.ts';
import { listOf, type ResourceKind } from '../config.ts';
import { reportUnknown } from '../validate.ts';
import { stated } from '../data.ts';
import { locatePlace } from '../place.ts';
import type { ColumnProperties, ModelVersion, NodeProperties } from '../properties.ts';
import type { Written } from '../schema/properties.ts';
import { below, entryOf, layersOf, type EntryContext } from './entry.ts';
import { testsOf } from './tests.ts';

type WrittenNode = Written<'models'> & Written<'snapshots'>;
type WrittenColumn = NonNullable<WrittenNode['columns']>[number];
type WrittenVersion = NonNullable<WrittenNode['versions']>[number];

const NONE: readonly never[] = [];
const NO_META = {};

export function readNode(written: WrittenNode, kind: ResourceKind, reading: EntryContext): NodeProperties {
  const node: NodeProperties = {
    name: written.name,
    description: written.description ?? '',
    file: reading.file,
    place: reading.place,
    layers: layersOf(written, kind, reading),
    columns: columnsOf(written, reading),
    tests: testsOf(written, reading),
    constraints: written.constraints?.map(stated) ?? NONE,
    versions: NONE,
    deprecationDate: written.deprecation_date ?? undefined,
    timeSpine: written.time_spine,
    relation: written.relation ?? undefined,
  };
  return written.versions?.length || written.latest_version ? withVersions(node, written, reading) : node;
}

export function columnsOf(holder: Pick<WrittenNode, 'columns'>, reading: EntryContext): readonly ColumnProperties[] {
  const columns = holder.columns?.map((column, index) => readColumn(column, below(reading, 'columns', index))) ?? NONE;
  if (reading.checking.unknown !== 'error') return columns;
  for (const column of columns.filter(({ name }, index) => columns.findIndex((other) => other.name === name) < index)) {
    const message = `The column "${column.name}" is described twice`;
    reading.checking.problems.add({
      code: 'duplicate-entry',
      message,
      hint: 'Join the two entries.',
      location: locatePlace(column.place),
    });
  }
  return columns;
}

function readColumn(column: WrittenColumn, reading: EntryContext): ColumnProperties {
  const { config, meta, tags } = column;
  refuseMisspeltMark(meta, reading, 'meta');
  refuseMisspeltMark(config?.meta, reading, 'config', 'meta');
  return {
    name: column.name,
    description: column.description ?? '',
    dataType: column.data_type ?? undefined,
    quote: column.quote ?? undefined,
    granularity: column.granularity,
    meta: meta || config ? { ...meta, ...config?.meta } : NO_META,
    tags: tags || config ? [...new Set([...listOf(tags ?? undefined), ...listOf(config?.tags ?? undefined)])] : NONE,
    constraints: column.constraints?.map(stated) ?? NONE,
    tests: testsOf(column, reading),
    place: reading.place,
  };
}

/** `meta` takes any key, but a slip in `pii` would leave the column unguarded. */
function refuseMisspeltMark(meta: WrittenColumn['meta'], { place, checking }: EntryContext, ...path: string[]): void {
  if (!meta || 'pii' in meta || checking.unknown !== 'error') return;
  for (const key of Object.keys(meta).filter((one) => /^(?:p+i+|p[il1]{2})(?:$|[:：=\s])/i.test(one))) {
    reportUnknown(key, ['pii'], () => locatePlace(place, ...path, key), checking);
  }
}

function withVersions(model: NodeProperties, written: WrittenNode, reading: EntryContext): NodeProperties {
  const names = written.versions?.map(({ v }) => v) ?? [];
  const latestVersion = written.latest_version ?? names.toSorted(compareVersions).at(-1);
  const refuse = (message: string, key: string, hint?: string): void =>
    reading.checking.problems.add({
      code: 'invalid-setting',
      message,
      hint,
      location: locatePlace(reading.place, key),
    });
  if (latestVersion !== undefined && !names.includes(latestVersion)) {
    refuse(`"${model.name}" has no version ${latestVersion}`, 'latest_version', didYouMean(latestVersion, names));
  }
  if (new Set(names).size < names.length) refuse(`Two versions of "${model.name}" have the same "v"`, 'versions');
  const versions = (written.versions ?? []).map((version, index) =>
    readVersion({ ...model, latestVersion }, version, below(reading, 'versions', index)),
  );
  return { ...model, latestVersion, versions };
}

function readVersion(model: NodeProperties, written: WrittenVersion, reading: EntryContext): ModelVersion {
  const own = (written.columns ?? []).flatMap((column, index) =>
    'name' in column ? readColumn(column, below(reading, 'columns', index)) : [],
  );
  const choice = written.columns?.find((column) => !('name' in column)) ?? {};
  const { include, exclude } = 'name' in choice ? {} : (choice as { include?: string | string[]; exclude?: string[] });
  const isInherited = ({ name }: ColumnProperties): boolean =>
    (!Array.isArray(include) || include.includes(name)) &&
    !exclude?.includes(name) &&
    !own.some((column) => column.name === name);
  return {
    ...model,
    ...entryOf({ name: model.name, description: written.description ?? model.description }, reading),
    version: written.v,
    definedIn: written.defined_in ?? undefined,
    layers: [...model.layers, ...layersOf(written, 'model', reading)],
    columns: [...model.columns.filter(isInherited), ...own],
    tests: written.data_tests || written.tests ? testsOf(written, reading) : model.tests,
    constraints: written.constraints?.map(stated) ?? model.constraints,
    deprecationDate: written.deprecation_date ?? model.deprecationDate,
  };
}

/** As numbers if both are, otherwise as text. */
export function compareVersions(a: string, b: string): number {
  const difference = Number(a) - Number(b);
  return Number.isNaN(difference) ? Number(a > b) - Number(a < b) : difference;
}
