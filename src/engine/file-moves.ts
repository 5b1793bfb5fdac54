import { existsSync, linkSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';

/** A file or folder that takes the place of another. Each direction can be repeated after a kill at any point. */
export interface FileMove {
  /** Without it, `final` is only removed. */
  readonly staged?: string | undefined;
  readonly final: string;
  /** Where what was at `final` goes. */
  readonly kept: string;
}

export function moveForward({ staged, final, kept }: FileMove): void {
  if (staged !== undefined && !existsSync(staged)) return;
  if (existsSync(final) && !existsSync(kept)) setAside(final, kept, staged);
  if (staged !== undefined) move(staged, final);
}

export function moveBack({ staged, final, kept }: FileMove): void {
  if (staged !== undefined && !existsSync(staged) && existsSync(final)) setAside(final, staged, kept);
  if (!existsSync(kept)) return;
  move(kept, final);
  // A rename does nothing to two names of one file.
  rmSync(kept, { force: true });
}

/** A file that another is about to replace stays where it is meanwhile, so that a reader never finds none. */
function setAside(path: string, place: string, successor: string | undefined): void {
  const isFile = (each: string): boolean => statSync(each, { throwIfNoEntry: false })?.isFile() === true;
  if (successor === undefined || !isFile(path) || !isFile(successor)) return move(path, place);
  mkdirSync(dirname(place), { recursive: true });
  try {
    linkSync(path, place);
  } catch {
    // The file system has no links.
    move(path, place);
  }
}

function move(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  renameSync(from, to);
}
