import type { CommandSpec } from './call.ts';

interface Listing {
  readonly summary: string;
  readonly aliases?: readonly string[];
  /** A command's code is loaded only when it is called. */
  load(): Promise<CommandSpec>;
}

export const COMMANDS: Readonly<Record<string, Listing>> = {
  init: { summary: 'Write a small working project', load: async () => (await import('./commands/init.ts')).init },
  run: {
    summary: 'Build what is missing, failed or stale, or the given days',
    load: async () => (await import('./commands/run.ts')).run,
  },
  build: {
    summary: 'Run, with unit tests and every selected test',
    load: async () => (await import('./commands/run.ts')).build,
  },
  test: { summary: 'Test what is published', load: async () => (await import('./commands/run.ts')).test },
  seed: { summary: 'Load the seeds', load: async () => (await import('./commands/run.ts')).seed },
  snapshot: { summary: 'Build the snapshots', load: async () => (await import('./commands/run.ts')).snapshot },
  retry: { summary: 'Resume what failed', load: async () => (await import('./commands/retry.ts')).retry },
  undo: {
    summary: 'Go back to what was published before the last run',
    load: async () => (await import('./commands/undo.ts')).undo,
  },
  'env ls': { summary: 'List the environments', load: async () => (await import('./commands/env.ts')).ls },
  'env drop': { summary: 'Delete an environment', load: async () => (await import('./commands/env.ts')).drop },
  status: {
    summary: 'Show which days of each node are built',
    load: async () => (await import('./commands/status.ts')).status,
  },
  notify: {
    summary: 'Send a test message to each webhook',
    load: async () => (await import('./commands/notify.ts')).notify,
  },
  show: {
    summary: 'Print the rows of a model or a query',
    load: async () => (await import('./commands/show.ts')).show,
  },
  diff: {
    summary: 'Compare an edited model or an environment with production, or two days',
    load: async () => (await import('./commands/diff.ts')).diff,
  },
  watch: { summary: 'Rebuild and test on every save', load: async () => (await import('./commands/watch.ts')).watch },
  lsp: {
    summary: 'Serve an editor with errors, completions and renames',
    load: async () => (await import('./commands/lsp.ts')).lsp,
  },
  check: {
    summary: 'Find wrong columns and leaks without building',
    load: async () => (await import('./commands/check.ts')).check,
  },
  lineage: { summary: 'Trace a model or a column', load: async () => (await import('./commands/lineage.ts')).lineage },
  compile: {
    summary: 'Write the SQL of each node to target/compiled',
    load: async () => (await import('./commands/compile.ts')).compile,
  },
  parse: {
    summary: 'Read the project and write its manifest',
    load: async () => (await import('./commands/parse.ts')).parse,
  },
  ls: { summary: 'List nodes', aliases: ['list'], load: async () => (await import('./commands/ls.ts')).ls },
  'docs generate': {
    summary: 'Write the documentation site as one file',
    load: async () => (await import('./commands/docs.ts')).generate,
  },
  'docs serve': {
    summary: 'Serve that site, and reload it on a save',
    load: async () => (await import('./commands/docs.ts')).serve,
  },
  'source freshness': {
    summary: 'Check how recent the sources are',
    load: async () => (await import('./commands/source.ts')).freshness,
  },
  'run-operation': {
    summary: 'Call a macro',
    load: async () => (await import('./commands/run-operation.ts')).runOperation,
  },
  hive: {
    summary: 'Run HiveQL on DuckDB, as the hive command would',
    load: async () => (await import('./commands/hive.ts')).hive,
  },
  'import hive': {
    summary: 'Turn a folder of Hive scripts into a project',
    load: async () => (await import('./commands/import.ts')).importHive,
  },
  clone: {
    summary: "Make views on another environment's tables",
    load: async () => (await import('./commands/clone.ts')).clone,
  },
  debug: {
    summary: 'Try the profile and the connection',
    load: async () => (await import('./commands/debug.ts')).debug,
  },
  deps: { summary: 'Install packages', load: async () => (await import('./commands/deps.ts')).deps },
  erase: {
    summary: "Remove a person's rows from the whole warehouse, for good",
    load: async () => (await import('./commands/erase.ts')).erase,
  },
  clean: {
    summary: 'Delete generated files, or orphaned tables',
    load: async () => (await import('./commands/clean.ts')).clean,
  },
};
