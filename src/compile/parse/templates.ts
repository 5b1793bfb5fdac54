import { locate } from '../../diagnostics/location.ts';
import type { ProjectFile } from '../../project/project.ts';
import { parseBlocks, parseTemplate, type SnapshotBlock, type Template } from '../../template/index.ts';
import { embeddedTemplate } from '../embedded.ts';
import type { NodeDescription } from '../node.ts';
import type { Setup } from '../setup.ts';

const blocksByFile = new WeakMap<ProjectFile, readonly SnapshotBlock[]>();

export function snapshotBlocks(file: ProjectFile): readonly SnapshotBlock[] {
  const blocks = blocksByFile.get(file) ?? parseBlocks(file).filter((block) => block.kind === 'snapshot');
  blocksByFile.set(file, blocks);
  return blocks;
}

const templates = new WeakMap<ProjectFile, Template>();

/** Past this, keeping each template for its render takes more memory than the time saved is worth. */
const MOST_KEPT = 2000;

/** The template of a node that has a file or a block of its own. */
export function templateOf(
  { kind, name, file, code }: Pick<NodeDescription, 'kind' | 'name' | 'file' | 'code'>,
  offset: () => number,
): Template {
  if (kind !== 'snapshot') return templates.get(file) ?? parseTemplate(file);
  const block = /\.sql$/i.test(file.path)
    ? snapshotBlocks(file).find((found) => found.name === name && found.body === code)
    : undefined;
  return block?.template ?? embeddedTemplate(code, () => locate(file, offset()));
}

/** Spares the render of a file's node a second parse. */
export function keepTemplate({ project, invocation }: Setup, file: ProjectFile, template: Template): void {
  if (invocation.command !== 'parse' && project.packages[0].files.models.length <= MOST_KEPT)
    templates.set(file, template);
}
