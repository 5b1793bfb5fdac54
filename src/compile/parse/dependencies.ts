// What a parsed unit can depend on besides its own files. Code that gives a template anything else that can change
// must either call `dependOn` with a name that `lookUp` knows, or be covered by `contextOf`.
import { dependOn, dependOnVariable, digest, type LookUp, type Recall } from '../../cache/index.ts';
import { redact } from '../../diagnostics/secrets.ts';
import type { FolderConfig } from '../../project/config.ts';
import { fromJs, repr } from '../../template/index.ts';
import { invocationArguments } from '../context/invocation.ts';
import { varsOf } from '../context/variables.ts';
import { perSetup, type Setup } from '../setup.ts';
import type { NodeDraft, Parsing } from './draft.ts';
import { standInDay } from './phase.ts';

/** A project is also compiled for DuckDB when it is checked for another engine, and each has a memo of its own. */
export function unitsMemo({ engine }: Pick<Setup, 'engine'>): string {
  return `units-${engine.dispatchNames.join('-')}`;
}

export function openUnits(parsing: Parsing): Recall {
  return openMemo(parsing, unitsMemo(parsing.setup));
}

/** For any work that renders templates. `context` and `own` add to what a unit may depend on. */
export function openMemo(parsing: Pick<Parsing, 'setup' | 'docs'>, name: string, context = '', own?: LookUp): Recall {
  const { setup } = parsing;
  return setup.project.cache.open(name, contextOf(setup) + context, (each) => own?.(each) ?? lookUp(parsing, each));
}

/** A node's fingerprint also covers what its templates mention and didn't run. */
export function dependOnNeeds({ node, macros, vars, envVars }: NodeDraft): void {
  for (const { id } of macros) dependOn(id);
  for (const name of vars) dependOnVariable(`var ${node.packageName}`, name);
  for (const name of envVars) dependOnVariable('env', name);
}

function lookUp({ setup, docs }: Pick<Parsing, 'setup' | 'docs'>, dependency: string): string | undefined {
  const { project, macros } = setup;
  if (dependency.startsWith('macro.')) return macros.withId(dependency)?.text;
  const [kind, first = '', ...rest] = dependency.split(' ');
  const name = dependency.slice(dependency.indexOf(' ') + 1);
  if (kind === 'env') return Object.hasOwn(project.env, name) ? project.env[name] : undefined;
  if (kind === 'doc') return docs.textsNamed(name);
  if (kind === 'day') return standInDay(setup);
  if (kind === 'call') return repr([invocationArguments(setup), project.targetPath]);
  if (kind !== 'var') throw new Error(`Nothing is known of the dependency "${dependency}".`);
  const value = varsOf(project, first).get(rest.join(' '));
  return value === undefined ? undefined : repr(value);
}

/** Everything that any unit may depend on without saying so. */
const contextOf = perSetup(({ project, engine, macros }): string => {
  const { root, timezone, startDate, behaviour, flags, target, targetContext, dispatch, quoting } = project;
  const packages = project.packages.map(({ name, role, settings, folderConfig }) => ({
    name,
    role,
    settings,
    folders: Object.entries(folderConfig).map(([kind, tree]) => [kind, folderData(tree)]),
    macros: macros.namesIn(name),
  }));
  const shared = { root, timezone, startDate, behaviour, flags, target, targetContext, dispatch, quoting, packages };
  // Even a digest of a password would let it be guessed.
  return digest(redact(repr(fromJs([shared, engine.sharesSchemas, project.projectFiles]))));
});

function folderData({ layer, children }: FolderConfig): unknown {
  return [layer.values, [...children].map(([name, child]) => [name, folderData(child)])];
}
