import type { Session } from './engine.ts';
import type { FileMove } from './file-moves.ts';
import type { Relation } from './relation.ts';
import type { State } from './state.ts';

/** Somewhere for the files of external models to wait, in place of their own location. */
export interface Shelf {
  /** A new folder, from which a rename reaches `location` if the files are ever to go there. */
  newFolder(location: string): string;
}

/** The copy of a warehouse that a command changes, while readers go on seeing what is published. */
export interface Draft extends Shelf {
  /** Whether it has the work of an earlier run that was killed. */
  readonly isResumed: boolean;
  /** Whether any of its files have left the shelf. */
  readonly hasMovedFiles: boolean;
  /** Puts files in place. They are taken back if the draft is given up, or its publication undone. */
  moveFiles(moves: readonly FileMove[]): void;
  publishedState(): Promise<State>;
  /** Makes these relations what is published under their names, in one transaction that `commit` is to end. */
  restore(session: Session, relations: readonly Relation[], commit: () => Promise<void>): Promise<void>;
  /** Takes the names of the tables that were built. If there are none, undo goes back further than this publication. */
  noteBuilt(tables: readonly string[]): void;
  /** Has the publication delete every earlier copy of the warehouse and of its files, so that it can't be undone. */
  keepNothingEarlier(): void;
}

/** What was published before the last run. It keeps writers out until it is closed. */
export interface EarlierState {
  readonly replacedAt: Date;
  /** As the run gave them to `Draft.noteBuilt`. */
  readonly built: readonly string[];
  readonly before: State;
  readonly now: State;
  restore(): Promise<void>;
  close(): Promise<void>;
}
