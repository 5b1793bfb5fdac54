import type { Dialect } from '../../engine/engine.ts';
import { splitAtCommas } from '../../engine/type-text.ts';
import {
  fault,
  hostFunction,
  Methods,
  str,
  TemplateObject,
  type Call,
  type MaybeAsync,
  type Value,
} from '../../template/index.ts';

const TEXT = /^(text|varchar|character( varying)?|string)$/i;
const INTEGER = /^(u?(tiny|small|big|huge)int|u?integer|int[1248]?|short|long|signed)$/i;
const FLOAT = /^(real|float[48]?|double( precision)?)$/i;
const NUMERIC = /^(numeric|decimal)$/i;

/** The length that dbt assumes for text without one. */
const DEFAULT_TEXT_SIZE = 256n;

/** One of `adapter.get_columns_in_relation(...)`. */
export class ColumnValue extends TemplateObject {
  readonly typeName = 'Column';

  constructor(
    readonly dialect: Dialect,
    readonly name: string,
    readonly dtype: string,
    readonly sizes: { readonly text?: Value; readonly precision?: Value; readonly scale?: Value } = {},
  ) {
    super();
  }

  get dataType(): string {
    if (TEXT.test(this.dtype) && this.dtype.toLowerCase() !== 'string') return textType(this.textSize());
    return NUMERIC.test(this.dtype) ? numericType(this.dtype, this.sizes.precision, this.sizes.scale) : this.dtype;
  }

  textSize(): Value {
    if (!TEXT.test(this.dtype)) throw fault(`The column "${this.name}" isn't text, so it has no string_size().`);
    return this.sizes.text ?? DEFAULT_TEXT_SIZE;
  }

  override attribute(name: string): Value | undefined {
    return Object.hasOwn(ATTRIBUTES, name)
      ? ATTRIBUTES[name]?.(this)
      : (methods.bind(this, name) ?? typeMethods.bind(this, name));
  }

  override attributeNames(): Iterable<string> {
    return [...Object.keys(ATTRIBUTES), ...methods.names()];
  }

  override equals(other: Value): boolean {
    return other instanceof ColumnValue && other.hashKey() === this.hashKey();
  }

  override hashKey(): string {
    return JSON.stringify([this.name, this.dtype]);
  }

  override repr(): string {
    return `<Column ${this.name} (${this.dataType})>`;
  }

  /** The fields of a struct, from its type: `STRUCT(a INTEGER, b DECIMAL(4,1))`. */
  fields(): ColumnValue[] {
    const inside = /^struct\((.*)\)$/is.exec(this.dtype)?.[1];
    const definitions = inside === undefined ? [] : splitAtCommas(inside);
    return definitions.map((definition) => {
      const [, quoted, bare = '', type = ''] = /^\s*(?:"((?:[^"]|"")*)"|(\S+))\s+(.*)$/s.exec(definition) ?? [];
      return new ColumnValue(this.dialect, quoted?.replaceAll('""', '"') ?? bare, type);
    });
  }

  flatten(): ColumnValue[] {
    const fields = this.fields().map(({ name, dtype }) => new ColumnValue(this.dialect, `${this.name}.${name}`, dtype));
    return fields.length === 0 ? [this] : fields.flatMap((field) => field.flatten());
  }
}

function textType(size: Value): string {
  return `character varying(${str(size)})`;
}

function numericType(dtype: string, precision: Value = null, scale: Value = null): string {
  return precision === null || scale === null ? dtype : `${dtype}(${str(precision)},${str(scale)})`;
}

const ATTRIBUTES: Readonly<Record<string, (column: ColumnValue) => Value>> = {
  name: ({ name }) => name,
  column: ({ name }) => name,
  quoted: ({ name, dialect }) => dialect.quoteName(name),
  dtype: ({ dtype }) => dtype,
  data_type: ({ dataType }) => dataType,
  expanded_data_type: ({ dataType }) => dataType,
  char_size: ({ sizes }) => sizes.text ?? null,
  numeric_precision: ({ sizes }) => sizes.precision ?? null,
  numeric_scale: ({ sizes }) => sizes.scale ?? null,
  fields: (column) => column.fields(),
};

/** What needs no column, and can be called on one or on `api.Column`. */
const typeMethods = new Methods<{ readonly dialect: Dialect }>()
  .add('translate_type', ['dtype: str'], ({ dialect }, type) => translateType(dialect, type))
  .add('string_type', ['size'], (_, size) => textType(size))
  .add('numeric_type', ['dtype: str', 'precision', 'scale'], (_, type, precision, scale) =>
    numericType(type, precision, scale),
  )
  .add(
    'create',
    ['name: str', 'label_or_dtype: str'],
    ({ dialect }, name, type) => new ColumnValue(dialect, name, translateType(dialect, type)),
  )
  .add('from_description', ['name: str', 'raw_data_type: str'], ({ dialect }, name, description) => {
    const [, type = description, first, second] = /^([^(]+)\(\s*(\d+)\s*(?:,\s*(\d+)\s*)?\)/.exec(description) ?? [];
    if (first === undefined) return new ColumnValue(dialect, name, type);
    const sizes = second === undefined ? { text: BigInt(first) } : { precision: BigInt(first), scale: BigInt(second) };
    return new ColumnValue(dialect, name, type, sizes);
  });

function translateType(dialect: Dialect, type: string): string {
  return dialect.typeName(type.toLowerCase() === 'string' ? 'TEXT' : type);
}

const methods: Methods<ColumnValue> = new Methods<ColumnValue>()
  .add('is_string', [], ({ dtype }) => TEXT.test(dtype))
  .add('is_integer', [], ({ dtype }) => INTEGER.test(dtype))
  .add('is_float', [], ({ dtype }) => FLOAT.test(dtype))
  .add('is_numeric', [], ({ dtype }) => NUMERIC.test(dtype))
  .add('is_number', [], ({ dtype }) => [INTEGER, FLOAT, NUMERIC].some((family) => family.test(dtype)))
  .add('is_struct', [], ({ dtype }) => /^struct/i.test(dtype))
  .add('flatten', [], (self) => self.flatten())
  .add('string_size', [], (self) => self.textSize())
  .add('can_expand_to', ['other_column'], (self, other) => {
    const bothText = other instanceof ColumnValue && TEXT.test(self.dtype) && TEXT.test(other.dtype);
    return bothText && Number(other.textSize()) > Number(self.textSize());
  })
  .add('literal', ['value'], (self, value) => `cast(${str(value)} as ${self.dataType})`);

/** `api.Column`. */
export class ColumnClass extends TemplateObject {
  readonly typeName = 'Column class';

  constructor(readonly dialect: Dialect) {
    super();
  }

  override attribute(name: string): Value | undefined {
    return name === 'TYPE_LABELS' ? new Map([['STRING', 'TEXT']]) : typeMethods.bind(this, name);
  }

  override call(call: Call): MaybeAsync<Value> {
    const create = hostFunction(
      'Column',
      ['column: str', 'dtype: str', 'char_size?', 'numeric_precision?', 'numeric_scale?'],
      (name, type, text, precision, scale) => new ColumnValue(this.dialect, name, type, { text, precision, scale }),
    );
    return call.invoke(create, call.args, call.kwargs);
  }
}
