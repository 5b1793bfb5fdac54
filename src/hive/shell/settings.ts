import { userInfo } from 'node:os';
import { refuse } from '../refusal.ts';

/** The settings that change what wh does, with Hive's defaults. Those that only tune a cluster are kept for `${hiveconf:…}`. */
const DEFAULTS = {
  'hive.cli.errors.ignore': 'false',
  'hive.cli.print.header': 'false',
  'hive.default.fileformat': 'TextFile',
  'hive.exec.default.partition.name': '__HIVE_DEFAULT_PARTITION__',
  'hive.groupby.orderby.position.alias': 'false',
  'hive.groupby.position.alias': 'false',
  'hive.local.time.zone': 'LOCAL',
  'hive.metastore.warehouse.dir': '/user/hive/warehouse',
  'hive.orderby.position.alias': 'true',
  'hive.resultset.use.unique.column.names': 'true',
  'hive.support.quoted.identifiers': 'column',
  'hive.variable.substitute': 'true',
  'serialization.null.format': 'NULL',
} as const;

/** Settings that would change results in a way that wh doesn't have, with the values that it can take. */
const FIXED: Readonly<Record<string, RegExp>> = {
  'hive.compat': /^0\.12$/,
  'hive.int.timestamp.conversion.in.seconds': /^false$/i,
  'hive.lazysimple.extended_boolean_literal': /^false$/i,
  'hive.autogen.columnalias.prefix.label': /^_c$/,
  'hive.autogen.columnalias.prefix.includefuncname': /^false$/i,
  'hive.outerjoin.supports.filters': /^true$/i,
  'hive.default.nulls.last': /^false$/i,
  'textinputformat.record.delimiter': /^\\n$/,
  'spark.sql.ansi.enabled': /^false$/i,
};

type Variables = Readonly<Record<string, string | undefined>>;

/** What `set` sets, and what `${…}` reads. */
export class Settings {
  private readonly configuration = new Map<string, string>();
  private readonly variables = new Map<string, string>();
  private readonly system = new Map<string, string>();

  constructor(private readonly environment: Variables) {}

  /** `name` may start with `hivevar:`, `hiveconf:` or `system:`. */
  set(name: string, value: string): void {
    const [, namespace = 'hiveconf', key = ''] = /^(?:(hivevar|hiveconf|system|env|metaconf):)?(.*)$/s.exec(name) ?? [];
    if (namespace === 'env') refuse("Variables of the environment can't be set.");
    if (namespace === 'hiveconf' && FIXED[key]?.test(value) === false)
      refuse(`wh can't run with ${key}=${value}.`, 'Remove the setting, and say in the SQL what it was for.');
    (namespace === 'hivevar' ? this.variables : namespace === 'system' ? this.system : this.configuration).set(
      key,
      value,
    );
  }

  reset(): void {
    this.configuration.clear();
  }

  /** What `${name}` stands for. */
  variable(name: string): string | undefined {
    const [, namespace = 'hivevar', key = ''] = /^(?:(hivevar|hiveconf|system|env):)?(.*)$/s.exec(name) ?? [];
    if (namespace === 'hivevar') return this.variables.get(key);
    if (namespace === 'env') return this.environment[key];
    if (namespace === 'hiveconf') return this.configuration.get(key) ?? (DEFAULTS as Variables)[key];
    const facts: Variables = {
      'user.name': userInfo().username,
      'user.home': userInfo().homedir,
      'user.dir': process.cwd(),
    };
    return this.system.get(key) ?? facts[key];
  }

  get(name: keyof typeof DEFAULTS): string {
    return this.configuration.get(name) ?? DEFAULTS[name];
  }

  isOn(name: keyof typeof DEFAULTS): boolean {
    return this.get(name).toLowerCase() === 'true';
  }

  /** The lines that `set` alone prints. */
  list(): string[] {
    const variables = [...this.variables].map(([name, value]) => [`hivevar:${name}`, value]);
    return [...this.configuration, ...variables].map((pair) => pair.join('=')).sort();
  }

  get timeZone(): string {
    const chosen = this.configuration.get('spark.sql.session.timeZone') ?? this.get('hive.local.time.zone');
    const zone = chosen.toUpperCase() === 'LOCAL' ? this.environment['TZ']?.replace(/^:/, '') || undefined : chosen;
    if (zone === 'UTC') return zone;
    try {
      // Java's GMT+8 is east of Greenwich, and the zone database's Etc/GMT+8 is west.
      const named = zone?.replace(
        /^(?:GMT|UTC)?([-+])0?(\d+)(?::00)?$/,
        (_, sign: string, hours: string) => `Etc/GMT${sign === '+' ? '-' : '+'}${hours}`,
      );
      return new Intl.DateTimeFormat('en-US', { timeZone: named }).resolvedOptions().timeZone ?? 'UTC';
    } catch {
      return refuse(
        `There is no time zone ${zone}.`,
        'Set TZ or hive.local.time.zone to a name such as Asia/Shanghai.',
      );
    }
  }
}
