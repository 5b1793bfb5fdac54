import { labelOf } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import { kindOfFile, type FileKind } from '../../engine/file-kind.ts';
import { holdsText } from '../../engine/text-file.ts';
import { formatOfName, PACKED, type FileFormat } from '../../project/source-settings.ts';
import { locateInput, settingsOf, type Reading } from '../reading.ts';
import { locateIn } from './input.ts';

const REWRITE = 'Have it written as Parquet, or as text.';

/** What a file is that isn't text, and what to do about it. Those that aren't listed are compressed. */
const NOT_TEXT: Partial<Record<FileKind, readonly [string, string]>> = {
  zip: [
    'an Excel workbook or a zip archive',
    'For a workbook, end its name in .xlsx, or set format: xlsx. Unpack an archive.',
  ],
  Office: ['an old .xls workbook, or one with a password', 'Save it as .xlsx, without a password.'],
  Parquet: ['a Parquet file', 'Set format: parquet.'],
  ORC: ['an ORC file', REWRITE],
  Avro: ['an Avro file', REWRITE],
  SequenceFile: ["one of Hadoop's SequenceFiles", REWRITE],
  'UTF-32': ['text in the encoding UTF-32', 'Save it as UTF-8.'],
};

/** The one format of a load's files. A file that is something else than that says so. */
export function formatOf(reading: Reading, paths: readonly string[]): FileFormat {
  const { format: stated, delimiter } = settingsOf(reading.node);
  const found = new Set(
    paths.map((path) => stated ?? formatOfName(path) ?? (delimiter === undefined ? plainFormat(path) : 'csv')),
  );
  const [format] = found;
  if (found.size === 1 && format !== 'parquet' && format !== 'xlsx')
    for (const path of paths) refuseUnlessText(reading, path);
  if (format && found.size === 1) return format;
  throw new WhError({
    code: 'unknown-format',
    message: `The names of the files of ${labelOf(reading.node)} don't say what one format they have.`,
    notes: paths.slice(0, 3),
    hint: 'Set format to csv, tsv, jsonl, parquet, xlsx, lines or hive, or narrow the path.',
    location: locateInput(reading.node, 'path'),
  });
}

function plainFormat(path: string): FileFormat | undefined {
  return /\.(?:log|txt)$/i.test(path.replace(PACKED, '')) ? 'lines' : undefined;
}

function refuseUnlessText(reading: Reading, path: string): void {
  const kind = kindOfFile(path);
  if (holdsText(kind)) return;
  const [what, hint] = NOT_TEXT[kind] ?? [
    `compressed with ${kind}`,
    'Unpack it, or have it compressed with gzip, deflate or bzip2, which wh reads.',
  ];
  const location = locateIn(reading, path);
  throw new WhError({ code: 'not-text', message: `${location.file} is ${what}.`, hint, location });
}
