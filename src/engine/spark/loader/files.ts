import { basename, sep } from 'node:path';
import { WhError } from '../../../diagnostics/diagnostic.ts';
import type { FileScan, TextScan, Work } from '../../loader.ts';
import { SqlError } from '../../sql-error.ts';
import { scanHere } from '../../text-rows.ts';
import { type Reader, using } from './reader.ts';
import { sendRows } from './send.ts';
import { type Shape, shapeOf } from './shape.ts';

/** Spark reads the files itself, but for a seed, which it may not reach, and a file that it would misread. */
export async function scanFiles(reader: Reader, scan: FileScan, work: Work): Promise<string> {
  if (scan.format === 'parquet') {
    const awkward = scan.paths.find(hasAwkwardName);
    if (awkward !== undefined) throw awkwardName(awkward);
    return `select * from ${await open(reader, scan.paths, using('parquet', filesAt(scan.paths)))}`;
  }
  const groups = new Map<Shape, string[]>();
  for (const path of scan.paths) {
    const shape = work.isInProject || hasAwkwardName(path) ? 'irregular' : await shapeOf(path, scan, work.signal);
    groups.set(shape, [...(groups.get(shape) ?? []), path]);
  }
  const selects: string[] = [];
  for (const [shape, paths] of groups) {
    const part = { ...scan, paths };
    selects.push(
      await (shape === 'irregular'
        ? scanHere((rows, width) => sendRows(reader, rows, width), part, work)
        : selectText(reader, part, shape)),
    );
  }
  return selects.join(' union all ');
}

async function selectText(reader: Reader, scan: TextScan, shape: Shape): Promise<string> {
  const files = filesAt(scan.paths);
  if (scan.format === 'lines')
    return `select value as line from ${await open(reader, scan.paths, using('text', files))}`;
  const names = Array.from({ length: scan.width }, (_, index) => `c${index}`);
  const format = using('csv', {
    ...files,
    // Java's GBK lacks characters that files of that name hold.
    encoding: scan.encoding === 'gbk' ? 'gb18030' : scan.encoding,
    header: scan.header,
    sep: scan.delimiter.replaceAll('\\', '\\\\'),
    quote: scan.quote,
    escape: scan.escape,
    multiLine: shape === 'rows span lines',
    mode: 'FAILFAST',
  });
  const view = await open(reader, scan.paths, `(${names.map((name) => `${name} string`).join(', ')}) ${format}`);
  return `select ${names.map((name) => `nullif(${name}, '') as ${name}`).join(', ')} from ${view}`;
}

/** Gives the name of a view. Spark complains of a pattern only if it matches nothing, so the files are counted. */
async function open(reader: Reader, paths: readonly string[], definition: string): Promise<string> {
  try {
    if (paths.length > 1) {
      const listing = await reader.source(using('binaryFile', filesAt(paths)));
      const { length } = await reader.statements.rows(`select path from ${listing}`);
      if (length !== paths.length)
        throw outOfReach(`it finds ${length} of the ${paths.length} that begin with ${paths[0]}.`);
    }
    return await reader.source(definition);
  } catch (error) {
    throw error instanceof SqlError && error.message.startsWith('[PATH_NOT_FOUND]') ? outOfReach(error.message) : error;
  }
}

function outOfReach(cause: string): WhError {
  return new WhError({
    code: 'file-not-on-cluster',
    message: `Spark can't see the files that wh sees: ${cause}`,
    hint: 'Mount the folder at the same path where wh runs and on every machine of the cluster.',
  });
}

/** The options that name exactly these files, and make no columns of the names of their folders. */
function filesAt(paths: readonly string[]): Record<string, string | boolean> {
  const escape = (text: string): string => text.replace(/[\\*?[\]{},]/g, '\\$&');
  const patterns = paths.map((path) => escape(hadoopPath(path)));
  // Hadoop takes one level of escapes away when it expands the braces.
  const path = patterns.length === 1 ? patterns[0] : `{${patterns.map(escape).join(',')}}`;
  return { path: `file:/${path}`, recursiveFileLookup: true };
}

/** An absolute path as it follows `file:/`. On Windows, `C:\in\a.csv` is `C:/in/a.csv`. */
export function hadoopPath(path: string, separator: string = sep): string {
  return path.replaceAll(separator, '/').replace(/^\//, '');
}

/** Spark passes over most of these without a word, and Hadoop takes a colon for the end of a scheme. */
function hasAwkwardName(path: string): boolean {
  return /^[._]|:|\._COPYING_$/.test(basename(path));
}

function awkwardName(file: string): WhError {
  return new WhError({
    code: 'file-name',
    message: 'Spark reads no file whose name has a colon, or begins with a dot or an underscore.',
    hint: 'Rename it.',
    location: { file },
  });
}
