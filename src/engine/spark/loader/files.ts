import { basename } from 'node:path';
import { WhError } from '../../../diagnostics/diagnostic.ts';
import type { FileScan, Work } from '../../loader.ts';
import { SqlError } from '../../sql-error.ts';
import { type Reader, using } from './reader.ts';
import { sendFiles } from './send.ts';
import { type Shape, shapeOf, type TextScan } from './shape.ts';

/** Or else the names of folders would become columns. */
const FILES_ONLY = { recursiveFileLookup: true };

/** Spark reads the files itself, but for a seed, which it may not reach, and a file that it would misread. */
export async function scanFiles(reader: Reader, scan: FileScan, work: Work): Promise<string> {
  if (scan.format === 'parquet') {
    const hidden = scan.paths.find(isHidden);
    if (hidden !== undefined) throw passedOver(hidden);
    return `select * from ${await open(reader, using('parquet', { path: globOf(scan.paths), mergeSchema: true, ...FILES_ONLY }))}`;
  }
  const groups = new Map<Shape, string[]>();
  for (const path of scan.paths) {
    const shape = work.isInProject || isHidden(path) ? 'irregular' : await shapeOf(path, scan, work.signal);
    groups.set(shape, [...(groups.get(shape) ?? []), path]);
  }
  const selects: string[] = [];
  for (const [shape, paths] of groups) {
    const part = { ...scan, paths };
    selects.push(
      await (shape === 'irregular' ? sendFiles(reader, part, work.signal) : selectText(reader, part, shape)),
    );
  }
  return selects.join(' union all ');
}

async function selectText(reader: Reader, scan: TextScan, shape: Shape): Promise<string> {
  const files = { path: globOf(scan.paths), ...FILES_ONLY };
  if (scan.format === 'lines') return `select value as line from ${await open(reader, using('text', files))}`;
  const names = Array.from({ length: scan.width }, (_, index) => `c${index}`);
  const format = using('csv', {
    ...files,
    encoding: scan.encoding,
    header: scan.header,
    sep: scan.delimiter.replaceAll('\\', '\\\\'),
    quote: scan.quote,
    escape: scan.escape,
    multiLine: shape === 'rows span lines',
    mode: 'FAILFAST',
  });
  const view = await open(reader, `(${names.map((name) => `${name} string`).join(', ')}) ${format}`);
  return `select ${names.map((name) => `nullif(${name}, '') as ${name}`).join(', ')} from ${view}`;
}

async function open(reader: Reader, definition: string): Promise<string> {
  try {
    return await reader.source(definition);
  } catch (error) {
    if (!(error instanceof SqlError) || !error.message.startsWith('[PATH_NOT_FOUND]')) throw error;
    throw new WhError({
      code: 'file-not-on-cluster',
      message: `Spark can't see a file that wh sees: ${error.message}`,
      hint: 'Mount the folder at the same path where wh runs and on every machine of the cluster.',
    });
  }
}

/** One of Hadoop's patterns, for exactly these files. */
function globOf(paths: readonly string[]): string {
  const escaped = paths.map((path) => path.slice(1).replace(/[\\*?[\]{},]/g, '\\$&'));
  return `file:/${escaped.length === 1 ? escaped[0] : `{${escaped.join(',')}}`}`;
}

/** Spark passes over these without a word. */
function isHidden(path: string): boolean {
  return /^[._]|\._COPYING_$/.test(basename(path));
}

function passedOver(file: string): WhError {
  return new WhError({
    code: 'hidden-file',
    message: 'Spark reads no file whose name begins with a dot or an underscore.',
    hint: 'Rename it.',
    location: { file },
  });
}
