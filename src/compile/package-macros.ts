import type { Codec } from '../cache/index.ts';
import type { Problems } from '../diagnostics/diagnostic.ts';
import { formatLocation, locate } from '../diagnostics/location.ts';
import type { Package, Project, ProjectFile } from '../project/project.ts';
import { parseBlocks, type MacroBlock } from '../template/index.ts';
import type { Macro } from './compiler.ts';

/** Where a macro stands in its file. Most are never called, and their files then needn't be parsed. */
type Outline = Pick<MacroBlock, 'kind' | 'name' | 'adapter'> & { readonly start: number; readonly end: number };

/** Their macros have dbt's ids, by which other tools know them. */
const SHARED_WITH_DBT = /^macros\/(dbt\/|tests\/(unique|not_null|accepted_values|relationships)\.)/;

export class DefinedMacro implements Macro {
  readonly id: string;
  readonly name: string;
  readonly packageName: string;
  readonly inLibrary: boolean;
  readonly file: ProjectFile;
  readonly offset: number;
  readonly text: string;
  readonly description: string;
  readonly meta: Macro['meta'];
  readonly #role: Package['role'];
  #block: MacroBlock | undefined;

  constructor(owner: Package, file: ProjectFile, { kind, name, adapter, start, end }: Outline) {
    this.name = macroName(kind, name, adapter);
    this.inLibrary = owner.role === 'library';
    this.id = `macro.${this.inLibrary && SHARED_WITH_DBT.test(file.packagePath) ? 'dbt' : owner.name}.${this.name}`;
    this.packageName = owner.name;
    this.file = file;
    this.offset = start;
    this.text = file.text.slice(start, end);
    const properties = owner.properties.macros.get(this.name);
    this.description = properties?.description ?? '';
    this.meta = properties?.meta ?? {};
    this.#role = owner.role;
  }

  get block(): MacroBlock {
    this.#block ??= blocksOf(this.file, this.#role).find(({ site }) => site.offset === this.offset);
    if (!this.#block) throw new Error(`${this.file.path} has no block for ${this.id}.`);
    return this.#block;
  }
}

/** The macros of one package, by name. */
export function macrosOf({ cache }: Project, owner: Package, problems: Problems): ReadonlyMap<string, DefinedMacro> {
  const recall = cache.open('macros', '');
  const outlinesOf = (file: ProjectFile): readonly Outline[] =>
    owner.role === 'library'
      ? libraryOutlines(file)
      : recall(file.path, file.stamp, () => blocksOf(file, owner.role).map(outlineOf), AS_JSON).value;

  const macros = new Map<string, DefinedMacro>();
  for (const file of owner.files.macros) {
    for (const outline of problems.attempt(() => outlinesOf(file)) ?? []) {
      const macro = new DefinedMacro(owner, file, outline);
      const earlier = macros.get(macro.name);
      macros.set(macro.name, macro);
      if (!earlier) continue;
      problems.add({
        code: 'duplicate-macro',
        message: `The ${outline.kind} "${outline.name}" is also defined at ${formatLocation(locate(earlier.file, earlier.offset))}.`,
        hint: 'Rename or remove one of them.',
        location: locate(file, macro.offset),
      });
    }
  }
  return macros;
}

const AS_JSON: Codec<readonly Outline[]> = {
  encode: (outlines) => JSON.stringify(outlines),
  decode: (json) => JSON.parse(json) as Outline[],
};

const parsedFiles = new WeakMap<ProjectFile, readonly MacroBlock[]>();

function blocksOf(file: ProjectFile, role: Package['role']): readonly MacroBlock[] {
  const source = { path: file.path, text: file.text, builtIn: role !== 'root', lenient: role === 'installed' };
  const blocks = parsedFiles.get(file) ?? parseBlocks(source).filter((block) => 'parameters' in block);
  parsedFiles.set(file, blocks);
  return blocks;
}

function outlineOf({ kind, name, adapter, site, text }: MacroBlock): Outline {
  return { kind, name, adapter, start: site.offset, end: site.offset + text.length };
}

const PLAIN_BLOCK = /\{%[-+]?\s*(macro|test)\s+(\w+)[^]*?\{%[-+]?\s*end\1\s*[-+]?%\}/g;

/** wh's own files are known to be sound, and to have no macro inside another or inside a comment. */
function libraryOutlines({ text }: ProjectFile): Outline[] {
  return [...text.matchAll(PLAIN_BLOCK)].map(({ 0: block, 1: kind, 2: name = '', index }) => ({
    kind: kind as Outline['kind'],
    name,
    start: index,
    end: index + block.length,
  }));
}

export function macroName(kind: string | undefined, name = '', adapter = 'default'): string {
  if (kind === 'materialization') return `materialization_${name}_${adapter}`;
  return kind === 'test' ? `test_${name}` : name;
}
