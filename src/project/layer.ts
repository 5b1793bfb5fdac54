import * as z from 'zod';
import { Problems } from '../diagnostics/diagnostic.ts';
import type { ConfigLayer, ResourceKind } from './config.ts';
import type { KeyPath } from './place.ts';
import { settings, SYNONYMS, type Setting } from './schema/settings.ts';
import { loadingShape } from './source-settings.ts';
import { reportUnknown, validate, type Checking } from './validate.ts';
import { withPlainScalars } from './yaml-scalars.ts';

/** The layer with each setting validated and under its one name. Checking the result again costs nothing. */
export function checkLayer(layer: ConfigLayer, kind: ResourceKind, checking: Checking): ConfigLayer {
  if (layer.isChecked) return layer;
  const values: Record<string, unknown> = {};
  const spellings = new Map<string | number, string>();
  for (const [written, value] of Object.entries(layer.values)) {
    const name = settingName(written);
    if (name !== written) spellings.set(name, written);
    const at: ConfigLayer['locate'] = (path) => layer.locate([written, ...path.slice(1)]);
    const isForTemplates = name === 'meta' || !settings().has(name);
    const valid = checkSetting(name, isForTemplates ? value : withPlainScalars(value), kind, at, checking);
    if (valid !== undefined && name !== '__proto__') values[name] = valid;
  }
  const respell = (path: KeyPath): KeyPath =>
    path.map((key, index) => (index === 0 ? (spellings.get(key) ?? key) : key));
  return {
    values,
    isChecked: true,
    written: layer.written ?? layer.values,
    isCall: layer.isCall,
    locate: (path) => layer.locate(respell(path)),
  };
}

export function settingName(written: string): string {
  const name = written.startsWith('+') ? written.slice(1).trim() : written;
  return SYNONYMS.get(name) ?? name;
}

function checkSetting(
  name: string,
  value: unknown,
  kind: ResourceKind,
  at: ConfigLayer['locate'],
  checking: Checking,
): unknown {
  if (kind === 'source' && checking.unknown === 'error' && Object.hasOwn(loadingShape, name)) {
    const hint = 'Write it on the source or its table, outside "config:".';
    checking.problems.add({
      code: 'inapplicable-setting',
      message: `"${name}" has no effect here`,
      hint,
      location: at([name]),
    });
    return undefined;
  }
  const setting = settings().get(name);
  if (!setting) {
    const known = [...settings()].filter(([, { kinds }]) => kinds.includes(kind)).map(([other]) => other);
    reportUnknown(name, known, () => at([name]), checking, 'Put settings of your own under "meta".');
    return value;
  }
  if (value === null || value === undefined) return value;
  const applies = setting.kinds.includes(kind);
  if (!applies && checking.unknown === 'error') {
    checking.problems.add({
      code: 'inapplicable-setting',
      message: `"${name}" has no effect on ${plural(kind)}`,
      hint: `It is a setting of ${setting.kinds.map(plural).join(', ')}.`,
      location: at([name]),
    });
    return undefined;
  }
  const parsed = setting.schema.safeParse(value);
  if (parsed.success) return parsed.data;
  if (name === 'on_schema_change' && checking.unknown !== 'error') {
    // dbt only mentions this one, and goes on as if it were unset.
    const found = new Problems();
    explainFault(name, setting, value, at, { ...checking, problems: found });
    checking.problems.add(...found.errors.map((fault) => ({ ...fault, severity: 'warning' as const })));
    return undefined;
  }
  const isForAnotherAdapter = checking.unknown !== 'error' && (setting.isOurs || !applies);
  return explainFault(
    name,
    setting,
    value,
    at,
    isForAnotherAdapter ? { ...checking, problems: new Problems() } : checking,
  );
}

function explainFault(
  name: string,
  { schema }: Setting,
  value: unknown,
  at: ConfigLayer['locate'],
  checking: Checking,
): unknown {
  return validate(z.object({ [name]: schema }), { [name]: value }, at, checking)?.[name];
}

function plural(kind: ResourceKind): string {
  return kind === 'analysis' ? 'analyses' : `${kind.replace('_', ' ')}s`;
}
