import {
  fault,
  fromJs,
  isDict,
  Methods,
  TemplateObject,
  Undefined,
  type Call,
  type Value,
} from '../../template/index.ts';
import { configData, DEFAULT_SETTINGS } from '../config-data.ts';
import { isStrict } from '../setup.ts';
import type { RenderScope } from './scope.ts';

/** `config(...)` sets while parsing, and `config.get(...)` reads the merged settings. */
export class ConfigObject extends TemplateObject {
  readonly typeName = 'config';

  constructor(readonly scope: RenderScope) {
    super();
  }

  override call({ args, kwargs, site }: Call): Value {
    const [mapping] = args;
    if (args.length > 1 || (mapping !== undefined && (!isDict(mapping) || kwargs.size > 0))) {
      throw fault('config() takes named settings, or one dict of them.', "Write config(materialized='table').");
    }
    if (isStrict(this.scope.setup, this.scope.phase.packageName)) refuseBareWords(mapping ?? new Map(kwargs));
    this.scope.phase.configure(mapping ?? kwargs, site);
    return '';
  }

  override attribute(name: string): Value | undefined {
    return methods.bind(this, name);
  }

  override attributeNames(): Iterable<string> {
    return methods.names();
  }

  read(name: string, fromMeta: boolean): Value | undefined {
    const { setup, phase, usage } = this.scope;
    usage.names.add('model');
    const node = phase.node();
    if (!node) return undefined;
    const likeDbt = !isStrict(setup, phase.packageName);
    // Templates written for dbt count on getting no answer while they are parsed.
    if (likeDbt && !phase.database) return '';
    if (fromMeta) return Object.hasOwn(node.config.meta, name) ? fromJs(node.config.meta[name]) : undefined;
    const stated = Object.hasOwn(node.config, name);
    if (stated && !(likeDbt && node.kind === 'test')) return fromJs(node.config[name]);
    const defaults = DEFAULT_SETTINGS[node.kind];
    const settings = node.kind === 'test' ? { ...defaults, ...configData(node) } : defaults;
    // dbt answers None for a setting of its own that isn't set, whatever default is asked for.
    return Object.hasOwn(settings, name) && (likeDbt || settings[name] !== null) ? fromJs(settings[name]) : undefined;
  }

  get(name: string, fromMeta: boolean, fallback: Value = null): Value {
    const value = this.read(name, fromMeta);
    return value === undefined ? fallback : value;
  }

  require(name: string, fromMeta: boolean): Value {
    const value = this.read(name, fromMeta);
    if (value !== undefined) return value;
    // While parsing, a later config() call may still set it.
    if (!this.scope.phase.database) return '';
    throw fault(`The setting "${fromMeta ? 'meta.' : ''}${name}" is required here, but it isn't set.`);
  }

  persists(part: string): boolean {
    const setting = this.read('persist_docs', false);
    return isDict(setting) && setting.get(part) === true;
  }
}

/** `materialized=table` passes an undefined name, which would leave the setting unset. */
function refuseBareWords(value: Value): void {
  if (value instanceof Undefined && !value.deliberate) {
    throw fault(`config() was given ${value.name}, which is undefined.`, `Put quotes around text: '${value.name}'.`);
  }
  if (isDict(value) || Array.isArray(value)) for (const item of value.values()) refuseBareWords(item);
}

const methods: Methods<ConfigObject> = new Methods<ConfigObject>()
  .add('get', ['name: str', 'default?', 'validator?'], (self, name, fallback) => self.get(name, false, fallback))
  .add('meta_get', ['name: str', 'default?', 'validator?'], (self, name, fallback) => self.get(name, true, fallback))
  .add('require', ['name: str', 'validator?'], (self, name) => self.require(name, false))
  .add('meta_require', ['name: str', 'validator?'], (self, name) => self.require(name, true))
  .add('set', ['name: str', 'value'], (self, name, value, call) => {
    self.scope.phase.configure(new Map([[name, value]]), call.origin);
    return '';
  })
  .add('persist_relation_docs', [], (self) => self.persists('relation'))
  .add('persist_column_docs', [], (self) => self.persists('columns'));
