import type { DaySet } from '../calendar/day-set.ts';
import type { Shelf } from './draft.ts';
import type { OpenOptions, Session, Warehouse } from './engine.ts';
import type { Relation } from './relation.ts';
import type { State } from './state.ts';

/** Where an engine keeps a target's environments. What they hold, and how they lie over production, is the same for all. */
export interface EnvironmentStore {
  names(): Promise<string[]>;
  /** `production` is open for reading, and stays so. A name that starts with `_` is for one command alone. */
  open(name: string, production: Warehouse, options: OpenOptions): Promise<OwnStorage>;
  drop(name: string, options: OpenOptions): Promise<void>;
}

/** One environment's own tables. Its sessions can also read production's, by the names that those have there. */
export interface OwnStorage {
  readonly warehouse: Warehouse;
  /** For the files of external models. */
  readonly folder: string | undefined;
  /** Where the environment keeps its own version of a relation. Given such a place, it gives that. */
  placeOf(relation: Relation): Relation;
  /** Whether a statement that writes to this name, or creates it, changes nothing but the environment. */
  isOwn(session: Session, name: readonly string[], creates: boolean): Promise<boolean>;
}

/** A warehouse that is an environment, as a run sees it. */
export interface Environment extends Shelf {
  readonly name: string;
  /** Why it is seen as empty, where it was opened only to tell what a run would do. */
  readonly emptiness?: 'new' | 'outdated' | undefined;
  /** Production's warehouse, which is open for reading. */
  readonly production: Warehouse;
  productionState(): Promise<State>;
  owns(relation: Relation): boolean;
  /** A note of the run's own, which lasts as long as the environment. */
  readonly note: string | undefined;
}

/** How an environment comes by its own version of a table, before it writes to it. */
export type Adoption =
  /** The build replaces it whole. */
  | { readonly kind: 'empty' }
  | { readonly kind: 'copy' }
  /** Only the days that are built are stored, and the others are read from production. */
  | { readonly kind: 'days'; readonly column: string };

/** The same for one session. What it changes is stored with the session's next commit. */
export interface EnvironmentSession {
  /** Where a relation is, if that isn't in production. */
  relocate(relation: Relation): Relation | undefined;
  adopt(relation: Relation, adoption: Adoption): Promise<void>;
  /** Drops the environment's own version, so that production's shows again. */
  giveBack(relation: Relation): Promise<void>;
  setNote(note: string): void;
  /** What to put after `from` to read production's version, if there is one. */
  inProduction(relation: Relation): Promise<string | undefined>;
  /** The only rows in which the two versions can differ, if those are some days'. */
  ownRows(relation: Relation): { readonly days: DaySet; readonly condition: string } | undefined;
}
