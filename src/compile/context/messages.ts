import { WhError } from '../../diagnostics/diagnostic.ts';
import { hostFunction, HostObject, str, type Value } from '../../template/index.ts';
import type { Invocation } from '../compiler.ts';
import type { Scope } from './scope.ts';

/** The functions of `exceptions` that only raise their first argument. */
const RAISERS = [
  'raise_compiler_error',
  'raise_database_error',
  'raise_dependency_error',
  'raise_fail_fast_error',
  'raise_not_implemented',
  'CompilationError',
  'DbtRuntimeError',
];

function raise(message: string): never {
  throw new WhError({ code: 'raised-error', message: message.trim() });
}

/** A template runs once to be parsed and again for its SQL, and should be heard once. */
export function say({ phase, setup }: Scope, message: Value, level: Parameters<Invocation['log']>[1]): string {
  if (phase.database && !phase.options.silent) setup.invocation.log(str(message), level);
  return '';
}

function exceptions(scope: Scope): Value {
  return new HostObject('exceptions', {
    ...Object.fromEntries(
      RAISERS.map((name) => [name, hostFunction(name, ['msg', 'node?'], (text) => raise(str(text)))]),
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
  log: (scope: Scope): Value =>
    hostFunction('log', ['msg', 'info?: bool'], (message, info) => say(scope, message, info ? 'info' : 'debug')),
  print: (scope: Scope): Value => hostFunction('print', ['msg'], (message) => say(scope, message, 'print')),
};
