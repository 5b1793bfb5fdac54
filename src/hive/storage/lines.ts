import { createReadStream } from 'node:fs';
import { extname } from 'node:path';
import { PassThrough, pipeline, type Duplex, type Readable } from 'node:stream';
import { createUnzip } from 'node:zlib';
import { messageOf } from '../../diagnostics/diagnostic.ts';
import { refuse } from '../refusal.ts';
import type { TextFileLayout } from './layout.ts';

export interface LineBatch {
  /** From 1. */
  readonly firstLine: number;
  readonly lines: readonly string[];
}

/** Hadoop goes by the name alone. */
async function openBytes(path: string): Promise<Readable> {
  const extension = extname(path);
  if (['.lzo', '.snappy', '.lz4', '.zst', '.lzo_deflate'].includes(extension)) {
    refuse(`wh can't unpack ${path}.`, 'Unpack it first, or pack it with gzip or bzip2.');
  }
  const unpacker: Duplex | undefined =
    extension === '.bz2'
      ? ((await import('unbzip2-stream')).default() as Duplex)
      : ['.gz', '.deflate'].includes(extension)
        ? createUnzip()
        : undefined;
  const file = createReadStream(path, { highWaterMark: 1 << 22 });
  if (!unpacker) return file;
  return pipeline(file, unpacker, new PassThrough({ highWaterMark: 1 << 22 }), () => undefined);
}

/** The lines of a file as Hadoop finds them: any of CR, LF and both ends one, and no quote protects it. */
export async function* readLines(
  path: string,
  { encoding, headerLines, footerLines }: TextFileLayout,
): AsyncGenerator<LineBatch> {
  let held: string[] = [];
  let firstLine = 1;
  for await (const lines of allLines(path, encoding)) {
    const ready = held.concat(lines);
    held = ready.splice(Math.max(ready.length - footerLines, 0));
    const skipped = Math.min(Math.max(headerLines - firstLine + 1, 0), ready.length);
    if (skipped < ready.length) yield { firstLine: firstLine + skipped, lines: ready.slice(skipped) };
    firstLine += ready.length;
  }
}

async function* allLines(path: string, encoding: string): AsyncGenerator<string[]> {
  const bytes = await openBytes(path);
  let rest = '';
  try {
    const decoder = new TextDecoder(encoding);
    for await (const chunk of bytes as AsyncIterable<Buffer>) {
      const text = rest + decoder.decode(chunk, { stream: true });
      // A last CR may be half of a CRLF.
      const lines = text.includes('\r') ? text.split(/\r\n|\r(?!$)|\n/) : text.split('\n');
      rest = lines.pop() ?? '';
      yield lines;
    }
    rest += decoder.decode();
  } catch (error) {
    refuse(`Can't read ${path}: ${messageOf(error)}.`);
  }
  if (rest !== '') yield [rest.replace(/\r$/, '')];
}
