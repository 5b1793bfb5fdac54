import { shownPath } from '../project/files.ts';
import type { Project } from '../project/project.ts';
import type { Node } from './node.ts';

/** Below the target folder. Nodes that share a file get a folder of that name. */
export function compiledName(node: Node): string {
  const { kind, packageName, file } = node;
  // A test's name holds all its arguments, and may be too long for a file.
  const name = node.kind === 'test' && node.name.length > 63 ? node.relation.name : node.name;
  const isAlone = /\.(?:sql|py)$/.test(file.packagePath) && (kind !== 'snapshot' || file.name === name);
  const inPackage = isAlone ? file.packagePath : `${file.packagePath}/${name.replaceAll(/[\\/]/g, '_')}.sql`;
  // A folder of models may lie outside the project, but its compiled files must not lie outside the target folder.
  return `compiled/${packageName}/${inPackage.replaceAll(/(?<=^|\/)\.\.(?=\/)/g, '__')}`;
}

/** From the project's root, unless the target folder lies outside it. */
export function compiledPath({ root, targetPath }: Project, node: Node): string {
  const folder = shownPath(root, targetPath);
  return `${folder.startsWith('..') ? targetPath : folder || '.'}/${compiledName(node)}`;
}
