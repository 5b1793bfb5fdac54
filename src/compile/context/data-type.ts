// The type of a column of a query's result, as agate gives it to templates.
import { DateTimeValue, Decimal, Methods, str, TemplateObject, type Value } from '../../template/index.ts';

const MODULES: Readonly<Record<string, string>> = {
  Text: 'text',
  Boolean: 'boolean',
  Date: 'date',
  DateTime: 'date_time',
};

export class DataType extends TemplateObject {
  constructor(readonly typeName: string) {
    super();
  }

  override attribute(name: string): Value | undefined {
    return methods.bind(this, name);
  }

  override attributeNames(): Iterable<string> {
    return methods.names();
  }

  override repr(): string {
    // Macros tell the types apart by this text.
    const isOfDbt = this.typeName === 'Integer' || this.typeName === 'Number';
    const module = isOfDbt ? 'dbt_common.clients.agate_helper' : `agate.data_types.${MODULES[this.typeName]}`;
    return `<${module}.${this.typeName} object>`;
  }
}

function asText(value: Value): Value {
  if (value === null) return null;
  return value instanceof DateTimeValue ? str(value).replace(' ', 'T') : str(value);
}

function asJson({ typeName }: DataType, value: Value): Value {
  if (typeName === 'Integer' || typeName === 'Boolean') return value;
  if (typeName !== 'Number' || value === null) return asText(value);
  return Decimal.parse(str(value)).toNumber();
}

const methods: Methods<DataType> = new Methods<DataType>()
  .add('csvify', ['d'], (_type, value) => asText(value))
  .add('jsonify', ['d'], asJson);
