import { WhError } from '../../diagnostics/diagnostic.ts';
import { hostFunction, HostObject, isDict, str, type Value } from '../../template/index.ts';
import type { Invocation } from '../compiler.ts';
import type { RenderScope } from './scope.ts';

/** The functions of `exceptions` that only raise their first argument. */
const RAISERS = [
  'raise_compiler_error',
  'raise_database_error',
  'raise_dependency_error',
  'raise_fail_fast_error',
  'raise_not_implemented',
  'raise_cache_inconsistent',
  'CompilationError',
  'DbtRuntimeError',
];

/** Those that word their own message, from their arguments. */
const WORDED = {
  column_type_missing: 'A contract needs the data_type of these columns',
  missing_config: 'A required setting is missing',
  missing_materialization: 'There is no such materialization',
  missing_relation: 'There is no such relation',
  raise_ambiguous_alias: 'Two nodes have the same name in the database',
  raise_ambiguous_catalog_match: 'Two relations match one node',
  raise_contract_error: "The columns of the contract aren't those of the select",
  raise_dataclass_not_dict: "This can't be made a dict",
  raise_dep_not_found: 'A package is missing',
  raise_duplicate_patch_name: 'A node is described twice',
  raise_duplicate_resource_name: 'Two nodes have the same name',
  raise_invalid_property_yml_version: 'A properties file has the wrong version',
};

function nameOf(argument: Value): string {
  return str((isDict(argument) ? argument.get('unique_id') : undefined) ?? argument);
}

function raise(message: string): never {
  throw new WhError({ code: 'raised-error', message: message.trim() });
}

/** A template runs once to be parsed and again for its SQL, and should be heard once. */
export function say({ phase, setup }: RenderScope, message: Value, level: Parameters<Invocation['log']>[1]): string {
  if (phase.database && !phase.options.silent) setup.invocation.log(str(message), level);
  return '';
}

function exceptions(scope: RenderScope): Value {
  return new HostObject('exceptions', {
    ...Object.fromEntries(
      RAISERS.map((name) => [name, hostFunction(name, ['msg', 'node?'], (text) => raise(str(text)))]),
    ),
    ...Object.fromEntries(
      Object.entries(WORDED).map(([name, words]) => [
        name,
        hostFunction(name, ['*args', '**kwargs'], (args, kwargs) =>
          raise(`${words}: ${[...args, ...kwargs.values()].map(nameOf).join(', ')}.`),
        ),
      ]),
    ),
    warn_snapshot_timestamp_data_types: hostFunction('warn', ['*types'], (types) =>
      say(scope, `The snapshot's clock and its updated_at differ in type: ${types.map(str).join(', ')}.`, 'warning'),
    ),
    warn: hostFunction('warn', ['msg', 'node?'], (message) => say(scope, message, 'warning')),
    relation_wrong_type: hostFunction(
      'relation_wrong_type',
      ['relation', 'expected_type', 'model?'],
      (relation, type) =>
        raise(`${str(relation)} exists, but isn't a ${str(type)}. Drop it, or run with --full-refresh.`),
    ),
  });
}

export const MESSAGES = {
  exceptions,
  try_or_compiler_error: (): Value =>
    hostFunction(
      'try_or_compiler_error',
      ['message_if_exception: str', 'func', '*args', '**kwargs'],
      (message, callee, args, kwargs, call) => {
        try {
          return call.invoke(callee, args, kwargs);
        } catch (error) {
          if (error instanceof WhError) raise(message);
          throw error;
        }
      },
    ),
  log: (scope: RenderScope): Value =>
    hostFunction('log', ['msg', 'info?: bool'], (message, info) => say(scope, message, info ? 'info' : 'debug')),
  print: (scope: RenderScope): Value => hostFunction('print', ['msg'], (message) => say(scope, message, 'print')),
};
