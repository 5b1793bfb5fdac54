// Jinja2 with Python's values. It knows nothing of SQL or projects.

export { fault } from './fault.ts';
export { after, mapInTurn, type MaybeAsync } from './maybe-async.ts';
export { locateSite, type Site, type TemplateSource } from './site.ts';
export {
  parseBlocks,
  parseTemplate,
  type Block,
  type DocsBlock,
  type MacroBlock,
  type SnapshotBlock,
  type Template,
} from './template.ts';
export {
  bindMacro,
  callAsync,
  callSync,
  renderAsync,
  renderNative,
  renderSync,
  renderTemplate,
  type Rendered,
} from './render.ts';
export type { RenderOptions } from './evaluate/run.ts';

export {
  isDict,
  TemplateObject,
  truthy,
  typeName,
  type Call,
  type Dict,
  type Globals,
  type Keywords,
  type Operator,
  type Value,
} from './values/value.ts';
export { Tuple, ValueSet } from './values/collections.ts';
export { compare, equals } from './values/compare.ts';
export { fromJs, toJs } from './values/convert.ts';
export { dictGet, dictSet } from './values/dict.ts';
export { HostObject, hostFunction, Methods } from './values/functions.ts';
export { iterate, toList } from './values/iterate.ts';
export { jsonDumps, jsonLoads } from './values/json.ts';
export { repr, str } from './values/repr.ts';
export { Undefined } from './values/undefined.ts';

export { DateValue } from './modules/date.ts';
export { DateTimeValue } from './modules/datetime.ts';
export { Decimal } from './modules/decimal.ts';
export { pythonModules } from './modules/index.ts';
