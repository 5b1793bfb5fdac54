import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { MacroIndex } from './macro-index.ts';
import type { NodeDescription, Reference, RelationNode } from './node.ts';

const CALL =
  /\b(ref|source)\(\s*['"]([^'"]+)['"]\s*(?:,\s*['"]([^'"]+)['"]\s*)?(?:,\s*v(?:ersion)?\s*=\s*['"]?([\w.]+))?/g;

/** The calls of `ref` and `source` in text that is no template. */
export function callsIn(text: string): Reference[] {
  return [...text.matchAll(CALL)].map(([, callee, first = '', second, version]) => {
    if (callee === 'source') return { sourceName: first, name: second ?? '' };
    return second === undefined ? { name: first, version } : { packageName: first, name: second, version };
  });
}

/** For text in which `callsIn` finds nothing. It has no place yet. */
export function namesNoNode(text: string): Diagnostic {
  return {
    code: 'invalid-setting',
    message: `"${text}" names no node.`,
    hint: "Write ref('orders') or source('shop', 'orders').",
  };
}

/** The call that names the node, spelt as in dbt's manifest. */
export function callOf(node: NodeDescription<RelationNode>): string {
  if (node.kind === 'source') return `source('${node.sourceName}', '${node.name}')`;
  const version = node.kind === 'model' && node.version !== undefined ? `, version='${node.version}'` : '';
  return `ref('${node.name}'${version})`;
}

const MACRO_CALL =
  /(?<![\w.])(?<!(?:macro|test)\s+)(\w+(?:\.\w+)?)\(\s*(?:['"](\w+)['"](?:\s*,[\w\s=]*['"](\w+)['"])?)?/g;

/** The ids of the macros that the text names in calls, whether or not those would run. */
export function macrosCalledIn(text: string, macros: MacroIndex, packageName: string): string[] {
  const called = [...text.matchAll(MACRO_CALL)].map(([, name = '', dispatched = '', namespace]) =>
    name === 'adapter.dispatch' ? macros.dispatch(dispatched, namespace, packageName) : macros.find(name, packageName),
  );
  return [...new Set(called.flatMap((macro) => macro?.id ?? []))];
}
