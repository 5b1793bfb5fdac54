import { messageOf, WhError } from '../../diagnostics/diagnostic.ts';
import type { Dialect } from '../../engine/engine.ts';
import type { Members } from '../../engine/loader.ts';
import type { TypeFamily } from '../../engine/result.ts';
import { SqlError } from '../../engine/sql-error.ts';
import { locateInput, type Reading } from '../reading.ts';
import { mapMembers, membersOf } from './nested-type.ts';

export interface Type {
  /** As the engine spells it. */
  readonly name: string;
  readonly family: TypeFamily;
  readonly members?: Members<Type> | undefined;
}

/** Most loads have only types that an earlier one had, and so ask nothing. */
const resolved = new WeakMap<Dialect, Map<string, Type>>();

/** Asks the engine what the types are that users and servers wrote in their own spelling. */
export async function resolveTypes(reading: Reading, written: readonly string[]): Promise<(written: string) => Type> {
  const { dialect } = reading.session;
  const known = resolved.get(dialect) ?? new Map<string, Type>();
  resolved.set(dialect, known);
  const unknown = [...new Set(written.flatMap(withInnerTypes))].filter((type) => !known.has(type));
  if (unknown.length > 0) for (const [type, found] of await ask(reading, unknown)) known.set(type, found);

  const resolve = (type: string): Type => {
    const found = known.get(type);
    if (!found) throw new Error(`The type ${type} was not resolved.`);
    const members = membersOf(type);
    return members ? { ...found, members: mapMembers(members, resolve) } : found;
  };
  return resolve;
}

function withInnerTypes(type: string): string[] {
  const members = membersOf(type);
  if (!members) return [type];
  const inner =
    members.kind === 'struct'
      ? members.fields.map((field) => field.type)
      : members.kind === 'map'
        ? [members.key, members.item]
        : [members.item];
  return [type, ...inner.flatMap(withInnerTypes)];
}

async function ask({ session, node }: Reading, types: readonly string[]): Promise<[string, Type][]> {
  const casts = types.map((type, index) => `cast(null as ${session.dialect.typeName(type)}) as t${index}`);
  try {
    const { columns } = await session.query(`select ${casts.join(', ')}`);
    return columns.map(({ type, family }, index) => [types[index] ?? '', { name: type, family }]);
  } catch (error) {
    if (!(error instanceof SqlError)) throw error;
    throw new WhError({
      code: 'unknown-type',
      message: `A column of ${node.name} has a type that the database doesn't know: ${messageOf(error)}`,
      location: locateInput(node, 'columns'),
    });
  }
}
