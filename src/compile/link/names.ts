import { WhError, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import type { Project } from '../../project/project.ts';
import type { NodeDescription, Reference, RelationNode } from '../node.ts';

type Target = NodeDescription<RelationNode>;

/** Which node a call of `ref` or `source` means. */
export class NodeNames {
  private readonly byName = new Map<string, Target[]>();

  /** `nodes` includes the disabled ones. */
  constructor(
    private readonly project: Project,
    nodes: Iterable<NodeDescription>,
  ) {
    for (const node of nodes) {
      if (node.kind !== 'model' && node.kind !== 'seed' && node.kind !== 'snapshot' && node.kind !== 'source') continue;
      const key = keyOf(node);
      const namesakes = this.byName.get(key);
      if (namesakes) namesakes.push(node);
      else this.byName.set(key, [node]);
    }
  }

  /** An enabled node, as seen from the package `from`. Otherwise a WhError without a place says why there is none. */
  find(reference: Reference, from: string): Target {
    const namesakes = this.byName.get(keyOf(reference)) ?? [];
    const [only] = namesakes;
    if (only?.config.enabled && namesakes.length === 1 && isMeant(only, reference)) return only;
    const candidates = namesakes.filter((node) => isMeant(node, reference));
    const enabled = candidates.filter(({ config }) => config.enabled);
    const [first] = enabled;
    if (!first) throw new WhError(candidates[0] ? disabled(reference, candidates[0]) : this.missing(reference));
    if (enabled.length === 1) return first;

    const { name, flags } = this.project;
    const order = flags['require_ref_searches_node_package_before_root'] === true ? [from, name] : [name, from];
    const [nearest] = order.flatMap((owner) => enabled.filter(({ packageName }) => packageName === owner));
    if (nearest || enabled.every(({ packageName }) => packageName === first.packageName)) return nearest ?? first;
    throw new WhError({
      code: 'ambiguous-ref',
      message: `"${reference.name}" is in several packages: ${enabled.map(({ packageName }) => packageName).join(', ')}.`,
      hint: `Name the package, as in ref('${first.packageName}', '${first.name}').`,
    });
  }

  private missing(reference: Reference): Diagnostic {
    const { name, sourceName, packageName, version } = reference;
    const key = keyOf(reference);
    const known = [...this.byName.values()]
      .flat()
      .filter(({ kind }) => (kind === 'source') === (sourceName !== undefined));
    if (sourceName !== undefined) {
      const hint =
        didYouMean(
          `${sourceName}.${name}`,
          known.map((node) => keyOf(node).replace('\0', '.')),
        ) ?? 'Declare it under "sources:" in a YAML file.';
      return { code: 'unknown-source', message: `There is no source named "${sourceName}.${name}".`, hint };
    }
    const namesakes = this.byName.get(key) ?? [];
    const [elsewhere] = namesakes;
    if (elsewhere && version !== undefined) {
      const versions = namesakes.flatMap((node) => (node.kind === 'model' ? (node.version ?? []) : []));
      const hint = versions.length > 0 ? `Its versions are ${versions.join(', ')}.` : 'It has no versions.';
      return { code: 'unknown-ref', message: `"${name}" has no version ${version}.`, hint };
    }
    return {
      code: 'unknown-ref',
      message: `There is no model, seed or snapshot named "${name}"${packageName === undefined ? '' : ` in "${packageName}"`}.`,
      hint: elsewhere
        ? `There is one in "${elsewhere.packageName}".`
        : (this.asSource(name) ??
          didYouMean(
            name,
            known.map((node) => node.name),
          )),
    };
  }

  private asSource(name: string): string | undefined {
    const sources = [...this.byName.values()].flat().filter((node) => node.kind === 'source');
    const meant = sources.find((node) => name === node.name || name === `${node.sourceName}.${node.name}`);
    return meant && `That is a source: write source('${meant.sourceName}', '${meant.name}').`;
  }
}

function isMeant(node: Target, { packageName, version }: Reference): boolean {
  if (packageName !== undefined && node.packageName !== packageName) return false;
  return node.kind === 'model' ? node.version === (version ?? node.latestVersion) : version === undefined;
}

function keyOf({ name, sourceName }: { readonly name: string; readonly sourceName?: string | undefined }): string {
  return sourceName === undefined ? name : `${sourceName}\0${name}`;
}

function disabled({ name }: Reference, { kind, file }: Target): Diagnostic {
  return {
    code: 'disabled-ref',
    message: `The ${kind} "${name}" is disabled.`,
    hint: `Enable it (it is defined in ${file.path}), or disable what reads it too.`,
  };
}
