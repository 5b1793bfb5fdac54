import { hash } from 'node:crypto';
import type { Manifest } from '../compile/compiler.ts';
import { isStrandedTest } from '../compile/data/graph.ts';
import { compiledPath } from '../compile/compiled-name.ts';
import { nodeData } from '../compile/node-data.ts';
import type { Node, NodeId } from '../compile/node.ts';
import { sourceChecksum } from '../project/checksum.ts';
import { isData } from '../project/data.ts';
import type { Project } from '../project/project.ts';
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
  const { project, compiler } = workspace;
  const { manifest } = compiler;
  const { hooks, ...others } = manifest.otherResources();
  yield `${metadataLine(workspace)}\n`;
  for (const [section, kinds] of Object.entries(SECTIONS)) {
    yield `"${section}":{`;
    let separator = '\n';
    for (const node of manifest.nodes.values()) {
      if (!kinds.includes(node.kind)) continue;
      yield separator + nodeEntry(workspace, node, compiled.get(node.id));
      separator = ',\n';
    }
    // `run_results.json` names the project's hooks, and its readers look them up here.
    for (const [id, hook] of section === 'nodes' ? Object.entries(hooks) : []) {
      yield `${separator}${JSON.stringify(id)}:${toSafeJson(hook)}`;
      separator = ',\n';
    }
    yield '\n},\n';
  }
  const rest = {
    macros: Object.fromEntries(manifest.macros().map((macro) => [macro.id, macroData(project, macro)])),
    docs: docBlocksOf(workspace),
    selectors: Object.fromEntries(project.selectors.map(({ name, definition }) => [name, { name, definition }])),
    disabled: disabledOf(workspace),
    ...mapsOf(manifest.nodes.values()),
    ...others,
    functions: {},
  };
  yield `${toSafeJson(rest).slice(1)}\n`;
}

function metadataLine({ project, invocation }: Pick<Workspace, 'project' | 'invocation'>): string {
  const metadata = {
    ...metadataOf('manifest/v12', invocation),
    project_name: project.name,
    project_id: hash('md5', project.name),
    adapter_type: project.target.type,
  };
  return `{"metadata":${toSafeJson(metadata)},`;
}

/** `"ID":{...}` */
function nodeEntry({ project, engine }: Pick<Workspace, 'project' | 'engine'>, node: Node, sql?: string): string {
  const data = nodeData(node, project, engine.dialect);
  // dbt's schema lets only a source's settings have keys of other tools.
  if (node.kind === 'source') Object.assign(data['config'] as Data, { wh_checksum: sourceChecksum(node.table) });
  if (sql !== undefined && 'language' in data && node.kind !== 'seed')
    Object.assign(data, { compiled: true, compiled_code: sql, compiled_path: compiledPath(project, node) });
  return `${JSON.stringify(node.id)}:${toSafeJson(data)}`;
}

function disabledOf({ project, engine, compiler }: Workspace): Data {
  const disabled = Object.create(null) as Record<NodeId, Data[]>;
  for (const node of compiler.manifest.disabled) {
    const data = nodeData(node, project, engine.dialect);
    if (isStrandedTest(node) && isData(data['config'])) data['config'] = { ...data['config'], enabled: false };
    (disabled[node.id] ??= []).push(data);
  }
  return disabled;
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

function macroData(project: Project, macro: ReturnType<Manifest['macros']>[number]): Data {
  const { id, name, packageName, file, text, description, meta, calledMacros } = macro;
  const described = project.packages.find((owner) => owner.name === packageName)?.properties.macros.get(name);
  const path = 'packagePath' in file ? file.packagePath : file.path;
  return {
    unique_id: id,
    resource_type: 'macro',
    name,
    package_name: id.split('.')[1],
    path,
    original_file_path: path,
    macro_sql: text,
    depends_on: { macros: calledMacros },
    description,
    meta,
    patch_path: described ? `${packageName}://${described.file.packagePath}` : null,
    arguments: described?.arguments.map((argument) => ({ type: null, description: '', ...argument })) ?? [],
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
