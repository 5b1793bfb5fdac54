import type { Data } from '../../project/data.ts';
import type { ProjectFile } from '../../project/project.ts';
import type { NodeDescription, Node, Reference } from '../node.ts';

/** Before the project is linked, a node has no parents. */
export type PossiblyLinked<N extends Node = Node> = NodeDescription<N> &
  Partial<Pick<Node, 'parents' | 'references' | 'macros'>>;

/** The keys that everything in a manifest has. */
export function identityData(type: string, packageName: string, name: string, file: ProjectFile): Data {
  return {
    name,
    resource_type: type,
    package_name: packageName,
    path: searchedPath(file),
    original_file_path: file.packagePath,
    unique_id: `${type}.${packageName}.${name}`,
  };
}

/** From the folder in which the file was looked for, such as `models`. */
export function searchedPath({ folders, packagePath }: ProjectFile): string {
  return [...folders, packagePath.slice(packagePath.lastIndexOf('/') + 1)].join('/');
}

export function refData({ name, packageName, version }: Reference): Data {
  return { name, package: packageName ?? null, version: versionData(version) };
}

export function versionData(version: string | undefined): string | number | null {
  return version !== undefined && String(Number(version)) === version ? Number(version) : (version ?? null);
}

/** dbt resolves a node's sources before its refs. */
export function sourcesFirst(ids: readonly string[]): readonly string[] {
  if (!ids.some((id) => id.startsWith('source.'))) return ids;
  return ids.toSorted((a, b) => Number(b.startsWith('source.')) - Number(a.startsWith('source.')));
}
