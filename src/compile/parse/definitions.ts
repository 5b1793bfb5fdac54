import { Problems, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { locatePlace, type Place } from '../../project/place.ts';
import type { Package, ProjectFile } from '../../project/project.ts';
import type { NodeProperties } from '../../project/properties.ts';
import type { Parsing } from './draft.ts';
import { parseDefinition } from './file-nodes.ts';
import { snapshotBlocks } from './templates.ts';

/** A node that has a file, or a part of one, paired with what YAML says of it. */
export interface Definition {
  readonly kind: 'model' | 'snapshot' | 'analysis' | 'seed' | 'test';
  readonly name: string;
  readonly packageName: string;
  readonly fqn: readonly string[];
  readonly file: ProjectFile;
  readonly start: number | Place;
  readonly code: string;
  readonly properties: NodeProperties | undefined;
  /** Whose YAML the properties are in. The project may describe a package's nodes. */
  readonly describedIn: string;
  readonly version?: string | undefined;
  readonly latestVersion?: string | undefined;
}

const SECTIONS = {
  model: 'models',
  seed: 'seeds',
  snapshot: 'snapshots',
  analysis: 'analyses',
  test: 'singularTests',
} as const;

type Kind = keyof typeof SECTIONS;
type Found = Omit<Definition, 'properties' | 'describedIn'> & { properties?: NodeProperties };

export function findDefinitions(parsing: Parsing): Definition[] {
  const { packages } = parsing.setup.project;
  const [root] = packages;
  const used = new Set<NodeProperties>();
  const entryIn = (owner: Package, { kind, name }: Found): NodeProperties | undefined =>
    owner.properties[SECTIONS[kind]].get(name);
  const definitions = packages.flatMap((owner) =>
    definedIn(owner, parsing).map((found): Definition => {
      const own = entryIn(owner, found);
      // The project's own nodes come first, and keep their entries to themselves.
      const offered = entryIn(root, found);
      const entry = own ?? (offered && !used.has(offered) ? offered : undefined);
      if (entry) used.add(entry);
      return Object.assign(found, { properties: found.properties ?? entry, describedIn: own ? owner.name : root.name });
    }),
  );
  for (const [kind, section] of Object.entries(SECTIONS)) {
    for (const entry of root.properties[section].values()) {
      if (!used.has(entry)) parsing.problems.add(describesNothing(kind, entry, definitions));
    }
  }
  const isEnabled = (definition: Definition): boolean =>
    parseDefinition({ ...definition, properties: undefined }, { ...parsing, problems: new Problems() })?.node.config
      .enabled ?? true;
  // As in dbt, what a package says of a node that it lacks or has disabled goes to the node that takes its place.
  for (const owner of packages.slice(1)) {
    for (const heir of definitions) {
      const entry = heir.properties || heir.packageName === owner.name ? undefined : entryIn(owner, heir);
      if (!entry || entry.versions.length > 0) continue;
      const holder = definitions.find(({ properties }) => properties === entry);
      if (holder && (isEnabled(holder) || !isEnabled(heir))) continue;
      if (holder) Object.assign(holder, { properties: undefined });
      Object.assign(heir, { properties: entry, describedIn: owner.name });
    }
  }
  return definitions;
}

function definedIn(owner: Package, parsing: Parsing): Found[] {
  const { files, name: packageName } = owner;
  const whole = (kind: Kind, file: ProjectFile): Found => {
    const fqn = [packageName, ...(kind === 'analysis' ? ['analysis'] : []), ...file.folders, file.name];
    return { kind, name: file.name, packageName, fqn, file, start: 0, code: file.text };
  };
  const versions = versionsIn(owner, parsing);
  const versioned = new Set(versions.map(({ file }) => file));
  return [
    ...files.seeds.map((file) => whole('seed', file)),
    ...files.models.filter((file) => !versioned.has(file)).map((file) => whole('model', file)),
    ...versions,
    ...snapshotsIn(owner, parsing),
    ...files.analyses.map((file) => whole('analysis', file)),
    ...files.tests.map((file) => whole('test', file)),
  ];
}

function versionsIn({ name: packageName, files, properties }: Package, { problems }: Parsing): Found[] {
  const fileNamed = (name: string): ProjectFile | undefined => files.models.find((file) => file.name === name);
  return [...properties.models.values()].flatMap(({ name, versions, latestVersion }) =>
    versions.flatMap((entry): Found[] => {
      const { version } = entry;
      const fileName = entry.definedIn ?? `${name}_v${version}`;
      const file = fileNamed(fileName) ?? (version === latestVersion ? fileNamed(name) : undefined);
      if (!file) {
        problems.add({
          code: 'missing-version',
          message: `Version ${version} of "${name}" has no file.`,
          hint: `Add ${fileName}.sql, or name its file with defined_in.`,
          location: locatePlace(entry.place),
        });
        return [];
      }
      const fqn = [packageName, ...file.folders, name, `v${version}`];
      return [
        {
          kind: 'model',
          name,
          packageName,
          fqn,
          file,
          start: 0,
          code: file.text,
          properties: entry,
          version,
          latestVersion,
        },
      ];
    }),
  );
}

function snapshotsIn({ name: packageName, role, files, properties }: Package, { problems }: Parsing): Found[] {
  const inSql = files.snapshots.flatMap((file) => {
    const blocks = problems.attempt(() => snapshotBlocks(file));
    if (blocks?.length === 0 && role === 'root' && !file.text.includes('endsnapshot'))
      problems.add(holdsNoSnapshot(file));
    return (blocks ?? []).map(({ name, site, body }): Found => {
      const fqn = [packageName, ...file.folders, file.name, name];
      return { kind: 'snapshot', name, packageName, fqn, file, start: site.offset, code: body };
    });
  });
  const inYaml = [...properties.snapshots.values()].flatMap(({ name, file, place, relation }): Found[] => {
    if (relation === undefined) return [];
    const fqn = [packageName, ...file.folders, name];
    return [{ kind: 'snapshot', name, packageName, fqn, file, start: place, code: `select * from {{ ${relation} }}` }];
  });
  return [...inSql, ...inYaml];
}

function holdsNoSnapshot({ path, name }: ProjectFile): Diagnostic {
  return {
    code: 'no-snapshot-block',
    severity: 'warning',
    message: 'This file defines no snapshot.',
    hint: `Put its select between {% snapshot ${name} %} and {% endsnapshot %}, or move it to the models.`,
    location: { file: path },
  };
}

function describesNothing(
  kind: string,
  { name, place }: NodeProperties,
  definitions: readonly Definition[],
): Diagnostic {
  const other = definitions.find((definition) => definition.name === name && definition.kind !== 'test');
  const names = definitions.filter((definition) => definition.kind === kind).map((definition) => definition.name);
  return {
    code: 'unused-properties',
    severity: 'warning',
    message: `There is no ${kind} named "${name}", so its properties and tests are ignored.`,
    hint: other ? `It is a ${other.kind}: describe it under "${SECTIONS[other.kind]}:".` : didYouMean(name, names),
    location: locatePlace(place, 'name'),
  };
}
