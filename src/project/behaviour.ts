/**
 * Each way in which wh's default differs from dbt's, with what it does when it is on. A `project.yml` project starts with
 * all of them on and a `dbt_project.yml` project with all off; either switches them by name under `flags:`.
 * docs/projects.md says what each does when it is off.
 */
export const BEHAVIOURS = {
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

export type Behaviour = Readonly<Record<keyof typeof BEHAVIOURS, boolean>>;
