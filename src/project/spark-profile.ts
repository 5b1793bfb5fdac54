import { WhError } from '../diagnostics/diagnostic.ts';
import { omit, stated } from './data.ts';
import { locatePlace, type KeyPath } from './place.ts';
import type { WrittenTarget } from './profiles.ts';
import { sparkTarget, type SparkTarget } from './spark-target.ts';
import { validate, type Checking } from './validate.ts';

/** What dbt-spark calls the settings that wh has under another name. */
const DBT_NAMES: Readonly<Record<string, string>> = { tls: 'use_ssl', settings: 'server_side_parameters' };

/** Reads a Spark target, in wh's words or in those of dbt-spark. Undefined once a fault is noted. */
export function readSparkTarget({ data: written, place }: WrittenTarget, checking: Checking): SparkTarget | undefined {
  const data = stated(written);
  const refuse = (key: string, message: string, hint: string): never => {
    throw new WhError({ code: 'unsupported-setting', message, hint, location: locatePlace(place, key) });
  };
  if ((data['method'] ?? 'thrift') !== 'thrift')
    refuse('method', 'wh reaches Spark only through its Thrift server', 'Use "method: thrift".');
  if (data['auth'] === 'KERBEROS')
    refuse('auth', "wh can't log in to Spark with Kerberos", 'Use a server that takes NONE, LDAP, CUSTOM or NOSASL.');
  if ('database' in data && data['database'] !== data['schema'])
    refuse('database', 'On Spark a database is a schema, so "database" must be the same as "schema"', 'Leave it out.');

  const renamed = Object.entries(DBT_NAMES).filter(([, dbtName]) => dbtName in data);
  for (const [name, dbtName] of renamed.filter(([own]) => own in data))
    refuse(dbtName, `"${dbtName}" is another name for "${name}", which is set too`, 'Keep one of them.');
  const settings = {
    ...omit(data, ['method', 'database', ...Object.values(DBT_NAMES)]),
    ...Object.fromEntries(renamed.map(([name, dbtName]) => [name, data[dbtName]])),
  };
  const asWritten = ([key = '', ...rest]: KeyPath): KeyPath => [
    renamed.find(([name]) => name === key)?.[1] ?? key,
    ...rest,
  ];
  return validate(sparkTarget, settings, (path) => locatePlace(place, ...asWritten(path)), checking);
}
