import { relative } from 'node:path';
import { digestOfFile, type FoundFile } from '../ingest/index.ts';
import type { FileRecord } from '../ledger/facts.ts';

/** What has become of the files that a day was loaded from. `records` is what the ledger should say of them now. */
export type FileState =
  | { readonly kind: 'same'; readonly records: readonly FileRecord[] }
  | { readonly kind: 'changed' }
  /** Some or all are gone, and the rest are the same. */
  | { readonly kind: 'archived'; readonly records: readonly FileRecord[]; readonly missing: readonly string[] }
  /** Some are gone, and the rest have changed, so loading them would drop the rows of those. */
  | { readonly kind: 'changed in part'; readonly missing: readonly string[] };

/** Only a file that isn't among `known` with the same signature is read. */
export async function recordFiles(
  root: string,
  files: readonly FoundFile[],
  known: readonly FileRecord[] = [],
): Promise<FileRecord[]> {
  const digests = new Map(known.map(({ signature, digest }) => [signature, digest]));
  const records: FileRecord[] = [];
  for (const { path, signature } of files)
    records.push({
      path: relative(root, path),
      signature,
      digest: digests.get(signature) ?? (await digestOfFile(path)),
    });
  return records;
}

export async function compareFiles(
  root: string,
  loaded: readonly FileRecord[],
  files: readonly FoundFile[],
): Promise<FileState> {
  const isUntouched =
    loaded.length === files.length &&
    loaded.every(
      ({ signature, gone, path }, index) =>
        !gone && signature === files[index]?.signature && isInSameFolders(root, path, files[index].path),
    );
  if (isUntouched) return { kind: 'same', records: loaded };
  const now = await recordFiles(root, files, loaded);
  // A file is known by its content, so one that was only renamed is still there.
  const fresh = [...now];
  const vanished = loaded.filter((old) => {
    const at = fresh.findIndex((file) => identityOf(file) === identityOf(old));
    return at < 0 || fresh.splice(at, 1).length === 0;
  });
  const lost = vanished.filter(
    ({ path, digest }) =>
      !fresh.some((file) => uncompressed(file.path) === uncompressed(path) || file.digest === digest),
  );
  const missing = lost.map(({ path }) => path);
  if (fresh.length === 0) {
    if (lost.length === 0) return { kind: 'same', records: now };
    return { kind: 'archived', records: [...now, ...lost.map((file) => ({ ...file, gone: true as const }))], missing };
  }
  // A day that is written anew, as Spark does it, has all its files replaced at once by others with new names.
  const isWrittenAnew = lost.length === loaded.length && !lost.some(({ gone }) => gone);
  return lost.length === 0 || isWrittenAnew ? { kind: 'changed' } : { kind: 'changed in part', missing };
}

/** A file that log rotation has compressed is still there. */
function uncompressed(path: string): string {
  return path.replace(/\.(?:gz|zst|bz2|deflate)$/i, '');
}

/** Folders such as `region=north` give a file's rows a column, so they are part of its content. */
function columnFoldersOf(path: string): string {
  return path.includes('=') ? (path.match(/[^/\\]+=[^/\\]*[/\\]/g) ?? []).join('') : '';
}

function isInSameFolders(root: string, recorded: string, found: string): boolean {
  return !(recorded + found).includes('=') || columnFoldersOf(recorded) === columnFoldersOf(relative(root, found));
}

function identityOf({ path, digest }: FileRecord): string {
  return columnFoldersOf(path) + digest;
}

export function sameContent(
  left: readonly FileRecord[] | undefined,
  right: readonly FileRecord[] | undefined,
): boolean {
  return left !== undefined && right !== undefined && contentOf(left) === contentOf(right);
}

export function contentOf(files: readonly FileRecord[]): string {
  return files.map(identityOf).sort().join();
}

/** Whether a file is gone, and not merely replaced together with all the others. */
export function lostAny(loaded: readonly FileRecord[] = [], now: readonly FileRecord[] = []): boolean {
  const lost = loaded.filter(
    (old) => !now.some(({ path, digest }) => uncompressed(path) === uncompressed(old.path) || digest === old.digest),
  );
  return lost.length > 0 && lost.length < loaded.length;
}
