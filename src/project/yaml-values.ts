import { DEFAULT_SCHEMA, dump, Type } from 'js-yaml';
import type { SourceFile } from '../diagnostics/location.ts';
import { repr, toJs, TypedScalar, type Value } from '../template/index.ts';
import { isData } from './data.ts';
import { keepsType, yamlSchema } from './yaml-scalars.ts';
import { parseYaml } from './yaml.ts';

const INTEGER_KEY = '\0';

/** js-yaml makes text of every key, and an object sorts keys that are numbers. With this mark they keep type and order. */
class Integer {
  readonly [Symbol.toStringTag] = 'Integer';

  constructor(readonly value: bigint) {}

  toString(): string {
    return INTEGER_KEY + this.value;
  }
}

const SCHEMA = yamlSchema((value) => new Integer(value));

/** YAML that only templates read, as their own values. */
export function parseYamlValue(file: SourceFile, isDbt: boolean): Value {
  const keyOf = (key: string): Value => (key.startsWith(INTEGER_KEY) ? BigInt(key.slice(1)) : key);
  const valueOf = (data: unknown): Value => {
    if (data instanceof Integer) return data.value;
    if (data instanceof TypedScalar) return keepsType(data, isDbt) ? data.value : data.plain;
    if (Array.isArray(data)) return data.map(valueOf);
    if (!isData(data)) return (data ?? null) as Value;
    return new Map(Object.entries(data).map(([key, value]) => [keyOf(key), valueOf(value)]));
  };
  return valueOf(parseYaml(file, { schema: SCHEMA, onDuplicateKey: () => undefined }));
}

/** Writes the float `1.0` as that, where js-yaml would write `1`. */
const WHOLE_FLOAT = new Type('!whole-float', {
  kind: 'scalar',
  resolve: () => false,
  instanceOf: TypedScalar,
  represent: (scalar) => repr((scalar as TypedScalar).value),
});

export function yamlText(value: Value, sortKeys: boolean): string {
  const schema = DEFAULT_SCHEMA.extend({ implicit: [WHOLE_FLOAT] });
  return dump(toJs(value), { schema, sortKeys, noArrayIndent: true, noRefs: true, skipInvalid: true });
}
