// Text that is read as a Hive table's SerDe reads it, with none of the checks of wh's own formats.
import { WhError } from '../../diagnostics/diagnostic.ts';
import type { Location } from '../../diagnostics/location.ts';
import type { TextRow } from '../../engine/loader.ts';
import { declaredType, layoutOf, readLines, Refusal, rowReader, type HiveType } from '../../hive/index.ts';
import { parseTypeName } from '../../sql/index.ts';
import { declaredColumns } from '../columns/names.ts';
import { membersOf } from '../columns/nested-type.ts';
import type { RawTable } from '../columns/raw-table.ts';
import { locateInput, settingsOf } from '../reading.ts';
import { locateIn, type Input } from './input.ts';
import { groupFiles, unite, type Part } from './parts.ts';

export async function serdeTable(input: Input): Promise<RawTable> {
  const { reading, work } = input;
  const { node, session } = reading;
  const declared = declaredColumns(reading);
  const { serde, serde_properties: serdeProperties = {} } = settingsOf(node);
  const layout = explained(locateInput(node, 'serde'), () => layoutOf({ serde, serdeProperties }, {}));
  if (layout.kind === 'unreadable' || layout.kind === 'parquet' || declared.length === 0) {
    throw new WhError({
      code: 'bad-serde',
      message:
        declared.length === 0
          ? 'A SerDe needs the columns to be declared.'
          : `wh can't read files with ${serde} and these properties.`,
      hint: 'It has LazySimpleSerDe, MultiDelimitSerDe, JsonSerDe, OpenCSVSerde and RegexSerDe.',
      location: locateInput(node, 'serde'),
    });
  }
  const parts: Part[] = [];
  for (const paths of groupFiles(input, input.paths, (path) => [path])) {
    const inFolders = input.foldersOf(paths[0]).map(({ name }) => name);
    const own = declared.filter(({ name }) => !inFolders.includes(name));
    const read = explained(locateInput(node, 'columns'), () =>
      rowReader(
        layout,
        own.map(({ name, type }) => ({ name, type: hiveType(type ?? 'string') })),
      ),
    );
    const batches = async function* (): AsyncGenerator<TextRow[]> {
      for (const path of paths) {
        let line: number | undefined;
        try {
          for await (const { firstLine, lines } of readLines(path, layout))
            yield lines.map((text, at) => ((line = firstLine + at), read(text))).filter((row) => row !== undefined);
        } catch (error) {
          throw asDiagnostic(error, { ...locateIn(reading, path), line });
        }
      }
    };
    parts.push({
      sql: await session.loader.scanRows(batches(), own.length, work),
      fields: own.map(({ name }) => ({ name })),
      path: paths[0],
    });
  }
  const united = await unite(
    input,
    parts,
    declared.map(({ name }) => name),
  );
  return { format: 'lines', ...united, locate: () => Promise.resolve(undefined) };
}

function hiveType(written: string): HiveType {
  const members = membersOf(written);
  if (members?.kind === 'list') return { kind: 'array', element: hiveType(members.item) };
  if (members?.kind === 'map') return { kind: 'map', key: hiveType(members.key), value: hiveType(members.item) };
  if (members)
    return { kind: 'struct', fields: members.fields.map(({ name, type }) => ({ name, type: hiveType(type) })) };
  const parsed = /^\s*(?:varchar|text)\s*$/i.test(written) ? undefined : parseTypeName(written, 'hive');
  return parsed ? declaredType(parsed) : { kind: 'string' };
}

function asDiagnostic(error: unknown, location: Location): unknown {
  return error instanceof Refusal
    ? new WhError({ code: 'bad-hive-text', message: error.message, hint: error.hint, location })
    : error;
}

function explained<T>(location: Location, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw asDiagnostic(error, location);
  }
}
