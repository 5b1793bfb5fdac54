import { omit } from '../../project/data.ts';
import {
  DateTimeValue,
  fromJs,
  hostFunction,
  isDict,
  str,
  TemplateObject,
  type Dict,
  type Value,
} from '../../template/index.ts';

/**
 * What is an object in dbt, and not a dict: a result, its node, its timings. It has its fields as attributes, and all of
 * them in `to_dict()`. `fields` is called when a template first looks, since a run may have thousands of results.
 */
class RecordValue extends TemplateObject {
  private made: Dict | undefined;

  constructor(
    readonly typeName: string,
    private readonly fields: () => Dict,
  ) {
    super();
  }

  override attribute(name: string): Value | undefined {
    if (name === 'to_dict') return hostFunction(name, ['omit_none?: bool'], (omitsNone) => plain(this, omitsNone));
    const fields = this.asDict();
    if (name === 'get')
      return hostFunction(name, ['key', 'default?'], (key, other) => fields.get(key) ?? other ?? null);
    // A node's `pre_hook` is `pre-hook` in its dict.
    return fields.has(name) ? fields.get(name) : fields.get(name.replace(/_hook$/, '-hook'));
  }

  override attributeNames(): Iterable<string> {
    return [...this.asDict().keys()].filter((key) => typeof key === 'string');
  }

  override asDict(): Dict {
    return (this.made ??= this.fields());
  }
}

function plain(value: Value, omitsNone = false): Value {
  if (Array.isArray(value)) return value.map((item) => plain(item, omitsNone));
  if (value instanceof RecordValue) {
    const fields = [...value.asDict()].filter(([, item]) => item !== null || !omitsNone);
    return new Map(fields.map(([key, item]) => [key, plain(item, omitsNone)]));
  }
  if (value instanceof DateTimeValue) return `${value.str().replace(' ', 'T')}Z`;
  return isDict(value) ? new Map([...value].map(([key, item]) => [key, plain(item, omitsNone)])) : value;
}

/** An item of `results`, from its entry in run_results.json. */
export function resultValue(entry: Readonly<Record<string, unknown>>, node: () => Dict): Value {
  const time = (text: Value | undefined): Value => DateTimeValue.parse(str(text ?? '').replace(/Z$/, ''));
  const timing = (step: Dict): Value =>
    new RecordValue('TimingInfo', () =>
      new Map(step).set('started_at', time(step.get('started_at'))).set('completed_at', time(step.get('completed_at'))),
    );
  const nodeRecord = (): Dict => {
    const fields = node();
    const sql = fromJs(entry['compiled_code']);
    if (sql !== null && fields.has('language')) fields.set('compiled', true).set('compiled_code', sql);
    const config = fields.get('config') as Dict;
    return fields.set('config', new RecordValue('NodeConfig', () => config));
  };
  return new RecordValue('RunResult', () => {
    const fields = fromJs(omit(entry, ['unique_id', 'compiled', 'compiled_code', 'relation_name'])) as Dict;
    return fields
      .set('timing', (fields.get('timing') as Dict[]).map(timing))
      .set('node', new RecordValue('Node', nodeRecord))
      .set('agate_table', null)
      .set('batch_results', null);
  });
}
