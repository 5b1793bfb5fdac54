// A stamp is a short text that changes with what it stands for. Stamps are joined to make the stamp of several things.
import { hash } from 'node:crypto';
import type { SourceFile } from '../diagnostics/location.ts';

/** In the stamp of a result that must not be written, and so in the stamps of all that is made from it. */
export const UNSTORABLE_MARK = '\0';

export function digest(text: string): string {
  return hash('sha256', text, 'base64').slice(0, 16);
}

const stamps = new WeakMap<SourceFile, string>();

/** Of its text, and never of its size and time, which an edit may keep. */
export function stampOfFile(file: SourceFile): string {
  let stamp = stamps.get(file);
  if (stamp === undefined) stamps.set(file, (stamp = digest(file.text)));
  return stamp;
}
