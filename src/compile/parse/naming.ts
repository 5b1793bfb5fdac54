import { WhError } from '../../diagnostics/diagnostic.ts';
import type { Relation } from '../../engine/relation.ts';
import { callSync, locateSite, str } from '../../template/index.ts';
import { FAILURES_SCHEMA } from '../config-data.ts';
import { nodeValue } from '../node-data.ts';
import type { NodeDescription, ModelNode, SeedNode, TestNode } from '../node.ts';
import type { Setup } from '../setup.ts';
import { plainContext } from './phase.ts';

type Stored = NodeDescription<ModelNode | SeedNode | TestNode>;
type Unnamed<D extends Stored> = Omit<D, 'relation'>;
type Part = keyof typeof MACROS;

const MACROS = { database: 'generate_database_name', schema: 'generate_schema_name', alias: 'generate_alias_name' };

/** The node with the place where it is stored, which the `generate_*_name` macros decide. */
export function withRelation<D extends Stored>(setup: Setup, unnamed: Unnamed<D>): D {
  const { config, name } = unnamed;
  const { target } = setup.project;
  const node = Object.assign(unnamed, { relation: { schema: target.schema, name } as Relation }) as D;
  const schema = config.schema ?? (node.kind === 'test' ? FAILURES_SCHEMA : undefined);
  const version = node.kind === 'model' && node.version !== undefined ? `_v${node.version.replaceAll('.', '_')}` : '';

  // The library's own rules are repeated here, since calling three macros for each node doubles the time of a parse.
  const database = generate(setup, node, 'database', config.database) ?? config.database;
  const relation = {
    database: config.target_database ?? (database === '' || database === target.database ? undefined : database),
    schema:
      config.target_schema ??
      generate(setup, node, 'schema', schema) ??
      (schema === undefined ? target.schema : `${target.schema}_${schema.trim()}`),
    name: generate(setup, node, 'alias', config.alias) ?? (config.alias?.trim() || name + version),
  };
  return Object.assign(node, { relation });
}

/** Undefined if the project leaves this part to the library. */
function generate(setup: Setup, node: Stored, part: Part, custom: string | undefined): string | undefined {
  const name = MACROS[part];
  const macro = setup.macros.isOverridden(name, node.packageName) && setup.macros.find(name, node.packageName);
  if (!macro) return undefined;
  const context = plainContext(setup, node.packageName);
  const data = nodeValue(node, setup);
  const result = callSync(context.bind(macro), [custom ?? null, data]);
  const given = result === null ? '' : str(result).trim();
  if (part === 'database') return given === 'None' ? '' : given;
  if (given !== '') return given;
  throw new WhError({
    code: 'empty-name',
    message: `${macro.name} gave no name for ${node.name}.`,
    location: macro.inLibrary ? { file: node.file.path } : locateSite(macro.block.site),
  });
}
