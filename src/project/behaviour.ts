/**
 * Each way in which wh's default differs from dbt's. A `project.yml` project starts with all of them on and a
 * `dbt_project.yml` project with all off; either switches them by name under `flags:`.
 */
export interface Behaviour {
  /** A batch is committed only after its tests pass. Off: `run` tests nothing, and `build` tests after publishing. */
  readonly test_before_publish: boolean;
  /** A run without days does only what is missing, failed or stale. Off: it rebuilds the whole selection. */
  readonly skip_up_to_date: boolean;
  /** `run` covers seeds and snapshots too, and builds unselected parents that were never built. */
  readonly build_parents: boolean;
  /** A NULL in a unique key matches a NULL. */
  readonly match_null_keys: boolean;
  /** Two rows for one key fail a merge, or a `timestamp` or `check` snapshot. */
  readonly refuse_duplicate_keys: boolean;
  /** Without `on_schema_change`, new columns are added and types widened. Off: they are ignored and cast. */
  readonly evolve_columns: boolean;
  /** A seed column gets a type only if every value survives it. Off: dbt's guesses, where `007` is 7. */
  readonly exact_seed_types: boolean;
  /** A selector that matches nothing is an error. Off: a warning. */
  readonly strict_selectors: boolean;
  /** An unknown setting is an error. Off: a warning at most, and macros can read it. */
  readonly strict_settings: boolean;
  /** A model that outputs unmasked personal data isn't published. */
  readonly guard_personal_data: boolean;
  /** Descriptions become comments without `persist_docs`. */
  readonly persist_descriptions: boolean;
  /** Sessions use the project's time zone. Off: the machine's. A `timezone` in the project file switches it on. */
  readonly pin_time_zone: boolean;
  /** `--full-refresh` covers snapshots too. Off: it leaves them as they are. */
  readonly refresh_snapshots: boolean;
}

/** For editors, and the one list of the names. */
export const BEHAVIOURS: Readonly<Record<keyof Behaviour, string>> = {
  test_before_publish: 'A batch is committed only after its tests pass.',
  skip_up_to_date: 'A run without days does only what is missing, failed or stale.',
  build_parents: 'wh run covers seeds and snapshots, and builds parents that were never built.',
  match_null_keys: 'A NULL in a unique key matches a NULL.',
  refuse_duplicate_keys: 'Two rows for one key fail a merge or a snapshot.',
  evolve_columns: 'New columns are added, and types widened, without on_schema_change.',
  exact_seed_types: 'A seed column gets a type only if every value survives it.',
  strict_selectors: 'A selector that matches nothing is an error.',
  strict_settings: 'An unknown setting is an error.',
  guard_personal_data: "A model that outputs unmasked personal data isn't published.",
  persist_descriptions: 'Descriptions become comments without persist_docs.',
  pin_time_zone: "SQL runs in the project's time zone, not the machine's.",
  refresh_snapshots: '--full-refresh covers snapshots too.',
};
