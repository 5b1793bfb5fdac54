import type { Node } from '../compile/node.ts';

/** Below the target folder. Nodes that share a file get a folder of that name. */
export function compiledName(node: Node): string {
  const { kind, packageName, file } = node;
  // A test's name holds all its arguments, and may be too long for a file.
  const name = node.kind === 'test' && node.name.length > 63 ? node.relation.name : node.name;
  const isAlone = file.packagePath.endsWith('.sql') && (kind !== 'snapshot' || file.name === name);
  const inPackage = isAlone ? file.packagePath : `${file.packagePath}/${name.replaceAll(/[\\/]/g, '_')}.sql`;
  // A folder of models may lie outside the project, but its compiled files must not lie outside the target folder.
  return `compiled/${packageName}/${inPackage.replaceAll(/(?<=^|\/)\.\.(?=\/)/g, '__')}`;
}
