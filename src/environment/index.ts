/**
 * An environment lies over production. It stores the tables that it builds and its own changes to the ledger, and reads
 * all else from production, in place. To the stages above it is one more warehouse, with production's names.
 */
import { WhError } from '../diagnostics/diagnostic.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import type { Engine, OpenOptions, Warehouse } from '../engine/engine.ts';
import { STATE_SCHEMA } from '../engine/state.ts';
import { Holdings } from './holdings.ts';
import { EnvironmentWarehouse } from './warehouse.ts';

/** Every engine takes it as part of a schema's name, so `PR-12` is `pr_12`. */
export function environmentName(typed: string): string {
  if (/^[a-z\d][\w-]{0,39}$/i.test(typed)) return typed.toLowerCase().replaceAll('-', '_');
  throw new WhError({
    code: 'bad-environment',
    message: `"${typed}" can't be the name of an environment.`,
    hint: 'Use up to 40 letters, digits, hyphens and underscores, and start with a letter or a digit.',
  });
}

export interface EnvironmentSummary {
  readonly name: string;
  /** `outdated` once production has moved on. */
  readonly state: 'current' | 'outdated' | 'in use';
  /** Those of which it has its own version, as `schema.name`. */
  readonly tables: readonly string[];
}

/** `engine` is production's. It waits for no environment that is being built. */
export async function listEnvironments(engine: Engine, options: OpenOptions): Promise<EnvironmentSummary[]> {
  const store = await engine.environments();
  const names = (await store.names()).filter((name) => !name.startsWith('_')).sort();
  if (names.length === 0) return [];
  const production = await engine.open({ ...options, access: 'read' });
  const summarize = async (name: string): Promise<EnvironmentSummary> => {
    const { warehouse } = await store.open(name, production, { access: 'read', signal: AbortSignal.abort() });
    const state = await warehouse.readState().finally(() => warehouse.close());
    const relations = [...new Holdings(state).byKey.values()].map(({ relation }) => relation);
    return {
      name,
      state: Holdings.generationIn(state) === (await production.generation()) ? 'current' : 'outdated',
      tables: relations
        .filter(({ schema }) => schema !== STATE_SCHEMA)
        .map((each) => `${each.schema}.${each.name}`)
        .sort(),
    };
  };
  try {
    const summaries: EnvironmentSummary[] = [];
    for (const name of names) {
      const summary = await summarize(name).catch((error: unknown): EnvironmentSummary => {
        if (error instanceof WhError && error.diagnostics[0]?.code === 'locked')
          return { name, state: 'in use', tables: [] };
        throw error;
      });
      summaries.push(summary);
    }
    return summaries;
  } finally {
    await production.close();
  }
}

export async function requireEnvironment(engine: Engine, name: string): Promise<void> {
  const names = await (await engine.environments()).names();
  if (names.includes(name)) return;
  throw new WhError({
    code: 'unknown-environment',
    message: `There is no environment "${name}".`,
    hint: didYouMean(name, names) ?? `Build it with: wh run --env ${name}`,
  });
}

/** An engine that opens the environment in place of production. `warn` is told of statements that were left out. */
export function inEnvironment(engine: Engine, name: string, warn: (message: string) => void): Engine {
  return { ...engine, open: (options) => openEnvironment(engine, name, options, warn), openEarlierState: undefined };
}

async function openEnvironment(
  engine: Engine,
  name: string,
  options: OpenOptions,
  warn: (message: string) => void,
): Promise<Warehouse> {
  if (!options.builds) await requireEnvironment(engine, name);
  const store = await engine.environments();
  const production = await engine.open({ ...options, access: 'read' });
  let own: Warehouse | undefined;
  try {
    const generation = await production.generation();
    const isNew = !(await store.names()).includes(name);
    let storage = await store.open(name, production, options);
    own = storage.warehouse;
    let state = await own.readState();
    const isOutdated = !isNew && Holdings.generationIn(state) !== generation;
    if (isOutdated && !options.builds) throw outdated(name);
    if (isOutdated) state = new Map();
    if (isOutdated && options.access === 'write') {
      await own.close();
      own = undefined;
      await store.drop(name, options);
      storage = await store.open(name, production, options);
      own = storage.warehouse;
    }
    const emptiness = isNew ? 'new' : isOutdated ? 'outdated' : undefined;
    const holdings = new Holdings(state);
    const parts = { name, production, storage, holdings, dialect: engine.dialect, emptiness, warn } as const;
    const environment = new EnvironmentWarehouse({ ...parts, isWritable: options.access === 'write' }, state);
    await environment.enter(generation);
    return environment;
  } catch (error) {
    await own?.close();
    await production.close();
    throw error;
  }
}

function outdated(name: string): WhError {
  return new WhError({
    code: 'environment-outdated',
    message: `Production has moved on since the environment "${name}" was built, so the two no longer fit together.`,
    hint: `Build it again with: wh run --env ${name}`,
  });
}
