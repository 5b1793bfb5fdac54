import { isAbsolute, parse } from 'node:path';
import { WhError } from '../diagnostics/diagnostic.ts';
import { redact, registerSecret } from '../diagnostics/secrets.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import { isData, omit, stated, type Data } from './data.ts';
import { resolvePath, withHomeFolder } from './files.ts';
import { locatePlace } from './place.ts';
import type { WrittenTarget } from './profiles.ts';
import type { Project, ProjectOptions } from './project.ts';
import { duckDbTargetSchema, type DuckDbSettings } from './schema/duckdb-target.ts';
import { readSparkTarget } from './spark-profile.ts';
import type { DuckDbTarget, Target } from './target.ts';
import { locator, validate, type Checking } from './validate.ts';

const TYPES = ['duckdb', 'spark'];
/** What dbt's adapters do through Python. */
const PYTHON_ONLY = ['plugins', 'filesystems', 'remote', 'module_paths', 'use_credential_provider'];
const SECRET_NAME = /(?:password|passphrase|secret|token|_key|connection_string)$/i;
const SECRET_IN_ADDRESS = /(?<=(?:password|token)=)[^\s&;]+|(?<=:\/\/[^/:@]*:)[^/@]+(?=@)/gi;

type TargetOptions = ProjectOptions & { readonly isDbt: boolean };

export type ResolvedTarget = Pick<Project, 'target' | 'targetContext' | 'threads'>;

/** Undefined once a fault is noted. */
export function readTarget(
  written: WrittenTarget,
  root: string,
  options: TargetOptions,
  checking: Checking,
): ResolvedTarget | undefined {
  registerSecrets(written.data);
  const target = checkTarget(written, root, options, { ...checking, namesAllUnknown: true });
  if (!target) return undefined;
  const threads = options.threads ?? target.threads ?? (written.profile === undefined ? 4 : 1);
  const { name, type, schema, database = null } = target;
  const own =
    target.type === 'duckdb'
      ? {
          path: options.database ?? written.data['path'] ?? target.path,
          external_root: target.external_root,
          ...duckDbContext(written),
        }
      : { host: target.host, port: target.port, user: target.user ?? null, file_format: target.file_format };
  const targetContext = {
    name,
    target_name: name,
    profile_name: written.profile ?? null,
    type,
    database,
    schema,
    threads,
    ...own,
  };
  return { target, targetContext, threads };
}

/** The rest of what dbt-duckdb shows templates, with the secrets hidden. */
function duckDbContext({ data }: WrittenTarget): Data {
  const hidden = (_: string, value: unknown): unknown =>
    typeof value === 'string' ? redact(value) : typeof value === 'bigint' ? String(value) : value;
  const shown = ['config_options', 'extensions', 'settings', 'attach'].map((key) => [key, data[key] ?? null]);
  const unused = {
    plugins: null,
    filesystems: null,
    remote: null,
    use_credential_provider: null,
    disable_transactions: false,
  };
  return { ...(JSON.parse(JSON.stringify(Object.fromEntries(shown), hidden)) as Data), ...unused };
}

function checkTarget(
  written: WrittenTarget,
  root: string,
  options: TargetOptions,
  checking: Checking,
): Target | undefined {
  const { name, data, place } = written;
  const type = data['type'] ?? 'duckdb';
  if (typeof type !== 'string' || !TYPES.includes(type)) {
    throw new WhError({
      code: 'unsupported-adapter',
      message: `The target "${name}" is of type ${JSON.stringify(type)}, which wh doesn't support`,
      hint:
        didYouMean(JSON.stringify(type).slice(1, -1), TYPES) ??
        'wh builds in duckdb and spark. Add such a target, and choose it with --target.',
      location: locatePlace(place, 'type'),
    });
  }
  if (type === 'spark') return checkSparkTarget(written, options, checking);
  for (const key of PYTHON_ONLY.filter((one) => one in data)) {
    const message = `"${key}" needs Python, so wh doesn't use it`;
    const severity = checking.unknown === 'error' || key === 'remote' ? 'error' : 'warning';
    checking.problems.add({ code: 'unsupported-setting', message, severity, location: locatePlace(place, key) });
  }
  const settings = validate(duckDbTargetSchema(), omit(data, PYTHON_ONLY), locator(place), checking);
  return settings && duckDbTarget(written, settings, root, options);
}

function checkSparkTarget(written: WrittenTarget, options: ProjectOptions, checking: Checking): Target | undefined {
  const { name } = written;
  if (options.database !== undefined) {
    throw new WhError({
      code: 'invalid-option',
      message: `--database names a DuckDB file, but the target "${name}" is Spark`,
    });
  }
  const settings = readSparkTarget(written, checking);
  return settings && { ...settings, name };
}

function duckDbTarget(
  written: WrittenTarget,
  settings: DuckDbSettings,
  root: string,
  { database: file, env = process.env, isDbt }: TargetOptions,
): DuckDbTarget {
  /** What isn't a local file stays as it is: `:memory:`, an address, a connection string. */
  const locateDatabase = (folder: string, path: string): string =>
    /^(:memory:|\w{2,}:|\w+=|$)/.test(path) ? path : resolvePath(folder, path, env);
  const ownPath = locateDatabase(
    root,
    settings.path ?? (written.profile === undefined ? 'warehouse.duckdb' : ':memory:'),
  );
  const path = file === undefined ? ownPath : locateDatabase(process.cwd(), file);
  const attach = (settings.attach ?? []).map((one) => ({ ...stated(one), path: locateDatabase(root, one.path) }));
  const attached = attach.find(({ alias }) => alias !== undefined && alias === settings.database)?.alias;
  if (settings.database && attached === undefined && settings.database !== catalogOf(ownPath)) {
    throw new WhError({
      code: 'invalid-setting',
      message: `"database" must be "${catalogOf(ownPath)}", after the file, or the alias of an attachment`,
      hint: 'Leave it out, and name the file with "path".',
      location: locatePlace(written.place, 'database'),
    });
  }
  // Windows can't replace a file that is open.
  const canRename = (each: string): boolean =>
    isAbsolute(each) && attached === undefined && process.platform !== 'win32';
  if (settings.publish === 'rename' && !canRename(ownPath)) {
    throw new WhError({
      code: 'invalid-setting',
      message: '"publish: rename" needs a target that builds in a file of its own, on Linux or macOS',
      hint: 'Leave it out, or name the file with "path".',
      location: locatePlace(written.place, 'publish'),
    });
  }
  return {
    type: 'duckdb',
    name: written.name,
    path,
    database: attached ?? catalogOf(path),
    schema: settings.schema ?? 'main',
    threads: settings.threads ?? undefined,
    settings: settings.settings ?? {},
    config_options: settings.config_options ?? {},
    extensions: (settings.extensions ?? []).map((one) => (typeof one === 'string' ? { name: one } : one)),
    attach,
    secrets: settings.secrets ?? [],
    external_root: withHomeFolder(settings.external_root ?? '.', env),
    memory_limit: settings.memory_limit ?? undefined,
    lock_timeout: settings.lock_timeout ?? 60,
    publish: canRename(path) ? (settings.publish ?? (isDbt ? 'in_place' : 'rename')) : 'in_place',
    isStandIn: path !== ownPath,
  };
}

/** DuckDB takes the file's name up to its first dot, and steps around the names that it has reserved. */
function catalogOf(path: string): string {
  if (path.startsWith(':memory:')) return 'memory';
  const name =
    parse(path.replace(/^\w{2,}:|\?.*/g, ''))
      .base.split('.')
      .find((part) => part !== '') ?? 'memory';
  return ['main', 'temp', 'system'].includes(name) ? `${name}_db` : name;
}

function registerSecrets(value: unknown, key = ''): void {
  if (Array.isArray(value)) {
    // The `secret` of an attachment is only the name of one.
    for (const item of value) registerSecrets(key === 'attach' && isData(item) ? omit(item, ['secret']) : item);
  } else if (isData(value)) {
    for (const [inner, item] of Object.entries(value)) registerSecrets(item, inner);
  } else if (typeof value === 'string') {
    for (const secret of SECRET_NAME.test(key) ? [value] : (value.match(SECRET_IN_ADDRESS) ?? []))
      registerSecret(secret);
  }
}

/** A target for looking into a DuckDB file that no target need name. */
export function targetOfFile(path: string): DuckDbTarget {
  const unset = {
    settings: {},
    config_options: {},
    extensions: [],
    attach: [],
    secrets: [],
    external_root: '.',
    lock_timeout: 0,
  };
  return {
    ...unset,
    type: 'duckdb',
    name: 'file',
    path,
    database: catalogOf(path),
    schema: 'main',
    publish: 'in_place',
  };
}
