import { existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { RunFolder } from './run-folder.ts';

/** Below this size a file is copied in a moment, so neither a clone nor a spare is worth the trouble. */
export const LARGE_FILE = 64 * 2 ** 20;

export interface Kept {
  /** The draft of a killed run, if the published file is still the one that it was copied from. */
  readonly resumable: RunFolder | undefined;
  /** The last publication that changed a table. */
  readonly undoable: RunFolder | undefined;
}

export function spareIn(home: string): string {
  return join(home, 'spare.duckdb');
}

/** Settles whatever earlier runs left in the home folder, at whatever point they ended. It needs the writers' lock. */
export function tidy(home: string, published: string): Kept {
  let [resumable, undoable]: (RunFolder | undefined)[] = [];
  for (const run of RunFolder.allIn(home)) {
    const { notes } = run;
    if (!notes) run.remove();
    else if (!run.isPublished) {
      if (notes.isResumable && notes.base === published && notes.folder === run.path) resumable = run;
      else giveUp(run);
    } else if (notes.publication?.isUndone && !existsSync(run.replaced)) run.remove();
    else if (notes.isFinal) {
      rmSync(spareIn(home), { force: true });
      undoable?.remove();
      undoable = undefined;
      run.remove();
    } else if (notes.isSkippedInUndo) {
      const earlier = undoable?.notes?.publication;
      if (notes.publication && earlier?.signature === notes.base)
        undoable?.note({ publication: { ...earlier, signature: notes.publication.signature } });
      retire(home, run);
    } else {
      if (notes.publication?.isUndone) redo(run);
      if (undoable) retire(home, undoable);
      undoable = run;
    }
  }
  return { resumable, undoable };
}

export function giveUp(run: RunFolder): void {
  run.note({ isResumable: false });
  run.moveFilesBack();
  run.remove();
}

/** An undo was killed before it had put the database back. */
function redo(run: RunFolder): void {
  const publication = run.notes?.publication;
  run.moveFilesForward();
  run.note({ publication: publication && { ...publication, isUndone: false } });
}

/** The file differs little from the published one, so a draft is made from it with few writes. */
function retire(home: string, run: RunFolder): void {
  const size = statSync(run.replaced, { throwIfNoEntry: false })?.size ?? 0;
  if (size >= LARGE_FILE && !run.notes?.isClone) renameSync(run.replaced, spareIn(home));
  run.remove();
}
