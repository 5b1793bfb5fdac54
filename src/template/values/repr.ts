import { joinWithinLimit } from '../limits.ts';
import { TemplateObject, type Dict, type Value } from './value.ts';

export function str(value: Value): string {
  if (typeof value === 'string') return value;
  return value instanceof TemplateObject ? value.str() : repr(value);
}

export function repr(value: Value): string {
  if (typeof value === 'string') return quote(value);
  if (typeof value === 'bigint') return value.toString();
  if (typeof value === 'number') return floatRepr(value);
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (value === null) return 'None';
  return value instanceof TemplateObject ? value.repr() : containerRepr(value);
}

export function reprAll(items: Iterable<Value>): string {
  return joinWithinLimit(items, ', ', repr);
}

const beingPrinted = new Set<Value>();

function containerRepr(container: Value[] | Dict): string {
  const isList = Array.isArray(container);
  if (beingPrinted.has(container)) return isList ? '[...]' : '{...}';
  beingPrinted.add(container);
  try {
    if (isList) return `[${reprAll(container)}]`;
    return `{${joinWithinLimit(container, ', ', ([key, item]) => `${repr(key)}: ${repr(item)}`)}}`;
  } finally {
    beingPrinted.delete(container);
  }
}

function floatRepr(value: number): string {
  if (Number.isNaN(value)) return 'nan';
  if (!Number.isFinite(value)) return value > 0 ? 'inf' : '-inf';
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const size = Math.abs(value);
  if (size >= 1e16 || size < 1e-4) return value.toExponential().replace(/e([+-])(\d)$/, 'e$10$2');
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

const SHORT_ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\\': '\\\\' };

function quote(text: string): string {
  if (/^[\w ]*$/.test(text)) return `'${text}'`;
  const escaped = text.replace(/\\|(?! )[\p{C}\p{Z}]/gu, (char) => SHORT_ESCAPES[char] ?? escapeCodePoint(char));
  return text.includes("'") && !text.includes('"') ? `"${escaped}"` : `'${escaped.replaceAll("'", "\\'")}'`;
}

export function escapeCodePoint(char: string): string {
  const hex = (char.codePointAt(0) ?? 0).toString(16);
  if (hex.length <= 2) return `\\x${hex.padStart(2, '0')}`;
  return hex.length <= 4 ? `\\u${hex.padStart(4, '0')}` : `\\U${hex.padStart(8, '0')}`;
}
