import type { Macro } from '../compile/compiler.ts';
import { nodeData } from '../compile/node-data.ts';
import type { Node, NodeId } from '../compile/node.ts';
import { metadataOf } from './artifacts-file.ts';
import type { Workspace } from './workspace.ts';

type Data = Record<string, unknown>;

const SECTIONS: Partial<Record<Node['kind'], 'sources' | 'exposures' | 'unit_tests'>> = {
  source: 'sources',
  exposure: 'exposures',
  unit_test: 'unit_tests',
};

/** The content of `manifest.json`. `compiled` has the SQL of the nodes that this invocation rendered. */
export function manifestOf(workspace: Workspace, compiled: ReadonlyMap<NodeId, string>): Data {
  const { project, engine, compiler, invocation } = workspace;
  const { manifest } = compiler;
  const sections: Record<'nodes' | 'sources' | 'exposures' | 'unit_tests', Data> = {
    nodes: {},
    sources: {},
    exposures: {},
    unit_tests: {},
  };
  const parents: Record<NodeId, readonly NodeId[]> = {};
  const children: Record<NodeId, NodeId[]> = {};
  const groupMembers: Record<string, NodeId[]> = {};
  for (const node of manifest.nodes.values()) {
    const data = nodeData(node, project, engine.dialect);
    const sql = compiled.get(node.id);
    if (sql !== undefined)
      Object.assign(data, { compiled: true, compiled_code: sql, compiled_path: compiledPath(node) });
    sections[SECTIONS[node.kind] ?? 'nodes'][node.id] = data;
    parents[node.id] = node.parents;
    children[node.id] ??= [];
    for (const parent of node.parents) (children[parent] ??= []).push(node.id);
    if (node.config.group !== undefined) (groupMembers[node.config.group] ??= []).push(node.id);
  }
  return {
    metadata: {
      ...metadataOf('manifest/v12', invocation),
      project_name: project.name,
      adapter_type: project.target.type,
    },
    ...sections,
    macros: Object.fromEntries(manifest.macros().map((macro) => [macro.id, macroData(macro)])),
    docs: docsOf(workspace),
    groups: groupsOf(workspace),
    selectors: Object.fromEntries(project.selectors.map(({ name, definition }) => [name, { name, definition }])),
    disabled: Object.fromEntries(manifest.disabled.map((node) => [node.id, [nodeData(node, project, engine.dialect)]])),
    parent_map: parents,
    child_map: children,
    group_map: groupMembers,
    metrics: {},
    saved_queries: {},
    semantic_models: {},
    functions: {},
  };
}

/** Below the target folder. Nodes that share a file get a folder of that name. */
export function compiledName({ kind, name, packageName, file }: Node): string {
  const isAlone = file.packagePath.endsWith('.sql') && (kind !== 'snapshot' || file.name === name);
  const inPackage = isAlone ? file.packagePath : `${file.packagePath}/${name.replaceAll(/[\\/]/g, '_')}.sql`;
  // A folder of models may lie outside the project, but its compiled files must not lie outside the target folder.
  return `compiled/${packageName}/${inPackage.replaceAll(/(?<=^|\/)\.\.(?=\/)/g, '__')}`;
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

function docsOf({ compiler }: Workspace): Data {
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
