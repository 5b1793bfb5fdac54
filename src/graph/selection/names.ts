import { existsSync } from 'node:fs';
import { isAbsolute, join, posix } from 'node:path';
import picomatch from 'picomatch';
import { labelOf, type Node } from '../../compile/node.ts';
import { shownPath } from '../../project/files.ts';
import type { Project } from '../../project/project.ts';
import { hasWildcard, wildcard } from './wildcard.ts';

export type Matcher = (node: Node) => boolean;

/** A name, or the start of `package.folder.name`, with or without the package. */
export function byQualifiedName(value: string): Matcher {
  const parts = value.split('.');
  const firstWild = parts.findIndex(hasWildcard);
  const fixed = firstWild === -1 ? parts : parts.slice(0, firstWild);
  const matchesRest = wildcard(parts.slice(fixed.length).join('.'));
  const startsWith = (fqn: readonly string[]): boolean =>
    fqn.length >= parts.length &&
    fixed.every((part, index) => fqn[index] === part) &&
    (firstWild === -1 || matchesRest(fqn.slice(firstWild).join('.')));
  return (node) => {
    if (node.kind === 'source') return false;
    const { fqn } = node;
    const isVersioned = node.kind === 'model' && node.version !== undefined;
    if (fqn.at(isVersioned ? -2 : -1) === value) return true;
    if (isVersioned && fqn.slice(-2).join('_') === parts.slice(-2).join('_')) return true;
    const flat = fqn.some((part) => part.includes('.')) ? fqn.join('.').split('.') : fqn;
    return startsWith(flat) || startsWith(flat.slice(1));
  };
}

/** What else a bare word can mean: a folder at any depth, a source or its table, a pattern of names. */
export function byLooseName(value: string): Matcher {
  const matches = wildcard(value);
  return (node) => (node.kind === 'test' ? [node.name] : looseNames(node)).some(matches);
}

export function looseNames(node: Node): string[] {
  return [labelOf(node), node.name, ...(node.kind === 'source' ? [node.sourceName] : node.file.folders)];
}

/** A file, a folder or a pattern of either, from the project's root. */
export function byPath(value: string, project: Project): Matcher {
  const written = isAbsolute(value) ? shownPath(project.root, value) : value.replaceAll('\\', '/');
  const path = posix.normalize(written).replace(/\/$/, '');
  const isPattern = hasWildcard(path) ? picomatch([path, `${path}/**`], { dot: true }) : (): boolean => false;
  const matches = (file: string): boolean =>
    path === '.' || file === path || file.startsWith(`${path}/`) || isPattern(file);
  // dbt finds a package's files by their paths in the package, if the project has such a path too.
  const reachesPackages = hasWildcard(path) || existsSync(join(project.root, path));
  return (node) => {
    const described = describingFile(node, project);
    return matches(node.file.path) || (reachesPackages && matches(node.file.packagePath)) || described === path;
  };
}

function describingFile({ kind, name, packageName }: Node, project: Project): string | undefined {
  if (kind !== 'model' && kind !== 'seed' && kind !== 'snapshot') return undefined;
  return project.packages.find((owner) => owner.name === packageName)?.properties[`${kind}s`].get(name)?.file.path;
}

export function fileNames({ file }: Node): string[] {
  return [posix.basename(file.path), file.name];
}

/** The node's file and the folders above it. */
export function pathsOf({ file }: Node): string[] {
  return file.path.split('/').map((_, index, parts) => parts.slice(0, index + 1).join('/'));
}
