import { hash } from 'node:crypto';
import { fromJs, isDict, repr, str, type Value } from '../../template/index.ts';
import type { Generic } from '../generic-test.ts';
import type { NodeDescription, RelationNode } from '../node.ts';
import { callOf } from '../written-calls.ts';

const LONGEST_ALIAS = 63;

/**
 * A generic test is named and identified as dbt does it, so that selectors and stored results carry over. dbt drops
 * all letters but ASCII, which gives the tests of 姓名 and 年龄 one name; with `keepsLetters` they stay.
 */
export function testIdentity(
  generic: Generic,
  subject: NodeDescription<RelationNode>,
  packageName: string,
  givenName: string | undefined,
  keepsLetters: boolean,
): { id: string; name: string; alias: string | undefined } {
  const args = Object.keys(generic.arguments)
    .sort()
    .map((key) => [key, fromJs(generic.arguments[key])] as const);
  const kind = `${generic.namespace === undefined ? '' : `${generic.namespace}_`}${subject.kind === 'source' ? 'source_' : ''}`;
  const stem = `${kind}${generic.name}_${subjectName(subject)}`;
  const words = args
    .flatMap(([, value]) => partsOf(value))
    .map((part) => str(part).replaceAll(keepsLetters ? /[^\p{L}\p{N}_]+/gu : /\W+/g, '_'));
  const name = givenName ?? `${stem}_${words.join('__')}`;

  const kwargs = spell(new Map<Value, Value>(args).set('model', generic.model));
  const metadata = `{'kwargs': ${kwargs}, 'name': ${repr(generic.name)}, 'namespace': ${repr(generic.namespace ?? 'None')}}`;
  return {
    id: `test.${packageName}.${name}.${hash('md5', name + metadata).slice(-10)}`,
    name,
    alias:
      givenName === undefined && name.length > LONGEST_ALIAS ? `${stem.slice(0, 30)}_${hash('md5', name)}` : undefined,
  };
}

function subjectName(subject: NodeDescription<RelationNode>): string {
  if (subject.kind === 'source') return `${subject.sourceName}_${subject.name}`;
  return subject.kind === 'model' && subject.version !== undefined
    ? `${subject.name}_v${subject.version}`
    : subject.name;
}

export function modelArgument(subject: NodeDescription<RelationNode>): string {
  return `{{ get_where_subquery(${callOf(subject)}) }}`;
}

function partsOf(value: Value): readonly Value[] {
  if (isDict(value)) return [...value.values()];
  return Array.isArray(value) ? value : [value];
}

/** As Python prints it, with keys sorted and every leaf as text. */
function spell(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(spell).join(', ')}]`;
  if (!isDict(value)) return repr(str(value));
  const keys = [...value.keys()].sort((a, b) => (str(a) < str(b) ? -1 : 1));
  return `{${keys.map((key) => `${repr(key)}: ${spell(value.get(key) ?? null)}`).join(', ')}}`;
}
