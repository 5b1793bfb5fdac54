import type { Macro } from '../compile/compiler.ts';
import { nodeData } from '../compile/node-data.ts';
import type { Node, NodeId } from '../compile/node.ts';
import { compiledName } from './compiled-name.ts';
import { metadataOf, toSafeJson } from '../workspace/target-files.ts';
import type { Workspace } from '../workspace/workspace.ts';

type Data = Record<string, unknown>;

const SECTIONS: Readonly<Record<string, readonly Node['kind'][]>> = {
  nodes: ['model', 'snapshot', 'analysis', 'seed', 'test'],
  sources: ['source'],
  exposures: ['exposure'],
  unit_tests: ['unit_test'],
};

/**
 * The text of `manifest.json`, in pieces, since it may be large. The metadata and each node have a line of their own.
 * `compiled` has the SQL of the nodes that this invocation rendered.
 */
export function* manifestText(workspace: Workspace, compiled: ReadonlyMap<NodeId, string>): Generator<string> {
  const { project, engine, compiler } = workspace;
  const { manifest } = compiler;
  yield `${metadataLine(workspace)}\n`;
  for (const [section, kinds] of Object.entries(SECTIONS)) {
    yield `"${section}":{`;
    let separator = '\n';
    for (const node of manifest.nodes.values()) {
      if (!kinds.includes(node.kind)) continue;
      yield separator + nodeEntry(workspace, node, compiled.get(node.id));
      separator = ',\n';
    }
    if (section === 'nodes') {
      for (const entry of hookEntries(workspace)) {
        yield separator + entry;
        separator = ',\n';
      }
    }
    yield '\n},\n';
  }
  const rest = {
    macros: Object.fromEntries(manifest.macros().map((macro) => [macro.id, macroData(macro)])),
    docs: docBlocksOf(workspace),
    groups: groupsOf(workspace),
    selectors: Object.fromEntries(project.selectors.map(({ name, definition }) => [name, { name, definition }])),
    disabled: Object.fromEntries(manifest.disabled.map((node) => [node.id, [nodeData(node, project, engine.dialect)]])),
    ...mapsOf(manifest.nodes.values()),
    metrics: {},
    saved_queries: {},
    semantic_models: {},
    functions: {},
  };
  yield `${toSafeJson(rest).slice(1)}\n`;
}

export function metadataLine({ project, invocation }: Pick<Workspace, 'project' | 'invocation'>): string {
  const metadata = {
    ...metadataOf('manifest/v12', invocation),
    project_name: project.name,
    adapter_type: project.target.type,
  };
  return `{"metadata":${toSafeJson(metadata)},`;
}

/** `"ID":{...}` */
export function nodeEntry(
  { project, engine }: Pick<Workspace, 'project' | 'engine'>,
  node: Node,
  sql?: string,
): string {
  const data = nodeData(node, project, engine.dialect);
  if (sql !== undefined) Object.assign(data, { compiled: true, compiled_code: sql, compiled_path: compiledPath(node) });
  return `${JSON.stringify(node.id)}:${toSafeJson(data)}`;
}

/** `run_results.json` names the project's hooks, and its readers look them up. */
function hookEntries({ project, compiler }: Workspace): string[] {
  return [...compiler.projectHooks('start'), ...compiler.projectHooks('end')].map(({ packageName, name, text }) => {
    const id = `operation.${packageName}.${name}`;
    const identity = {
      unique_id: id,
      resource_type: 'operation',
      name,
      package_name: packageName,
      fqn: [packageName, 'hooks', name],
    };
    const rest = {
      database: project.target.database ?? null,
      schema: project.target.schema,
      alias: name,
      path: `hooks/${name}.sql`,
      original_file_path: `hooks/${name}.sql`,
      checksum: { name: 'none', checksum: '' },
      raw_code: text,
      config: { enabled: true },
      tags: [],
      depends_on: { macros: [], nodes: [] },
    };
    return `${JSON.stringify(id)}:${toSafeJson({ ...identity, ...rest })}`;
  });
}

function mapsOf(nodes: Iterable<Node>): Data {
  const parents: Record<NodeId, readonly NodeId[]> = {};
  const children: Record<NodeId, NodeId[]> = {};
  const members = Object.create(null) as Record<string, NodeId[]>;
  for (const { id, parents: ids, config } of nodes) {
    const { group } = config;
    parents[id] = ids;
    children[id] ??= [];
    for (const parent of ids) (children[parent] ??= []).push(id);
    if (group !== undefined) (members[group] ??= []).push(id);
  }
  return { parent_map: parents, child_map: children, group_map: members };
}

function compiledPath(node: Node): string {
  return `target/${compiledName(node)}`;
}

function macroData({ id, name, packageName, file, text, description, meta }: Macro): Data {
  return {
    unique_id: id,
    resource_type: 'macro',
    name,
    package_name: packageName,
    path: file.path,
    original_file_path: file.path,
    macro_sql: text,
    description,
    meta,
    depends_on: { macros: [] },
    arguments: [],
  };
}

function docBlocksOf({ compiler }: Workspace): Data {
  const entries = compiler.manifest.docs.map(({ name, packageName, file, text }) => {
    const id = `doc.${packageName}.${name}`;
    const place = { package_name: packageName, path: file.path, original_file_path: file.path };
    return [id, { unique_id: id, resource_type: 'doc', name, ...place, block_contents: text }];
  });
  return Object.fromEntries(entries);
}

function groupsOf({ project }: Workspace): Data {
  const entries = project.packages.flatMap(({ name: packageName, properties }) =>
    properties.groups.map(({ name, owner, description, file }) => {
      const id = `group.${packageName}.${name}`;
      const place = { package_name: packageName, path: file.packagePath, original_file_path: file.packagePath };
      return [id, { unique_id: id, resource_type: 'group', name, ...place, owner, description }];
    }),
  );
  return Object.fromEntries(entries);
}
