import { closeSync, openSync, readSync } from 'node:fs';

/** How each kind of file starts that is not plain text. */
// oxlint-disable no-control-regex
const KINDS = {
  gzip: /^\x1f\x8b/,
  bzip2: /^BZh[1-9](?:1AY&SY|\x17rE8P)/,
  Zstandard: /^\x28\xb5\x2f\xfd/,
  xz: /^\xfd7zXZ/,
  LZ4: /^\x04\x22\x4d\x18/,
  LZO: /^\x89LZO/,
  '7z': /^7z\xbc\xaf/,
  zip: /^PK\x03\x04/,
  Office: /^\xd0\xcf\x11\xe0/,
  Parquet: /^PAR1[\x00-\x1f]/,
  ORC: /^ORC[\x00-\x08\x0b\x0e-\x1f\x7f-\xff]/,
  Avro: /^Obj\x01[\x00-\x1f]/,
  SequenceFile: /^SEQ\x06/,
  'UTF-32': /^(?:\xff\xfe\x00\x00|\x00\x00\xfe\xff)/,
} as const;
// oxlint-enable no-control-regex

/** Hadoop's own codecs write no mark of their own, and the two bytes that begin deflate could begin a line of text. */
const BY_EXTENSION = { '.deflate': 'deflate', '.snappy': 'Snappy', '.lz4': 'LZ4', '.lzo_deflate': 'LZO' } as const;

export type FileKind = keyof typeof KINDS | (typeof BY_EXTENSION)[keyof typeof BY_EXTENSION] | 'text';

/** What a file is, whatever it is called. */
export function kindOfFile(path: string): FileKind {
  const start = readRange(path, 0, 16).toString('latin1');
  const marked = (Object.keys(KINDS) as (keyof typeof KINDS)[]).find((kind) => KINDS[kind].test(start));
  return marked ?? Object.entries(BY_EXTENSION).find(([extension]) => path.endsWith(extension))?.[1] ?? 'text';
}

/** Whether an engine, which goes by the name of a file, unpacks it rightly. */
export function isNamedAsPacked(path: string): boolean {
  const kind = kindOfFile(path);
  return kind === 'gzip' ? path.endsWith('.gz') : kind === 'text' && !/\.(?:gz|bz2|zstd?)$/i.test(path);
}

export function readRange(path: string, start: number, length: number): Buffer {
  const file = openSync(path, 'r');
  try {
    const bytes = Buffer.alloc(length);
    return bytes.subarray(0, readSync(file, bytes, 0, length, start));
  } finally {
    closeSync(file);
  }
}
