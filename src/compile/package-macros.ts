import type { Problems } from '../diagnostics/diagnostic.ts';
import { formatLocation } from '../diagnostics/location.ts';
import type { Package, ProjectFile } from '../project/project.ts';
import { locateSite, parseBlocks, type MacroBlock } from '../template/index.ts';
import type { Macro } from './compiler.ts';

export interface DefinedMacro extends Macro {
  readonly block: MacroBlock;
}

/** Their macros have dbt's ids, by which other tools know them. */
const SHARED_WITH_DBT = /^macros\/(dbt\/|tests\/(unique|not_null|accepted_values|relationships)\.)/;

const DEFINITION = /\{%[-+]?\s*(macro|test)\s+(\w+)/g;

const parsedFiles = new WeakMap<ProjectFile, readonly MacroBlock[]>();

/** The macros of one package. The library's files are parsed only when one of their macros is asked for. */
export class PackageMacros {
  private readonly macros = new Map<string, DefinedMacro>();
  private readonly unparsed = new Map<string, ProjectFile>();

  constructor(
    private readonly owner: Package,
    private readonly problems: Problems,
  ) {
    for (const file of owner.files.macros) {
      if (owner.role !== 'library') problems.attempt(() => this.load(file));
      else for (const [, kind, name] of file.text.matchAll(DEFINITION)) this.unparsed.set(macroName(kind, name), file);
    }
  }

  get(name: string): DefinedMacro | undefined {
    const file = this.unparsed.get(name);
    if (file && !this.macros.has(name)) this.load(file);
    return this.macros.get(name);
  }

  names(): string[] {
    return [...(this.owner.role === 'library' ? this.unparsed : this.macros).keys()];
  }

  private load(file: ProjectFile): void {
    const inLibrary = this.owner.role === 'library';
    const source = {
      path: file.path,
      text: file.text,
      builtIn: this.owner.role !== 'root',
      lenient: this.owner.role === 'installed',
    };
    const blocks = parsedFiles.get(file) ?? parseBlocks(source).filter((block) => 'parameters' in block);
    parsedFiles.set(file, blocks);
    for (const block of blocks) {
      const name = macroName(block.kind, block.name, block.adapter);
      const earlier = this.macros.get(name);
      if (earlier && earlier.block !== block) this.refuseDuplicate(earlier, block);
      const properties = this.owner.properties.macros.get(name);
      this.macros.set(name, {
        id: `macro.${inLibrary && SHARED_WITH_DBT.test(file.packagePath) ? 'dbt' : this.owner.name}.${name}`,
        name,
        packageName: this.owner.name,
        inLibrary,
        file,
        offset: block.site.offset,
        text: block.text,
        description: properties?.description ?? '',
        meta: properties?.meta ?? {},
        block,
      });
    }
  }

  private refuseDuplicate(earlier: DefinedMacro, block: MacroBlock): void {
    this.problems.add({
      code: 'duplicate-macro',
      message: `The ${block.kind} "${block.name}" is also defined at ${formatLocation(locateSite(earlier.block.site))}.`,
      hint: 'Rename or remove one of them.',
      location: locateSite(block.site),
    });
  }
}

export function macroName(kind: string | undefined, name = '', adapter = 'default'): string {
  if (kind === 'materialization') return `materialization_${name}_${adapter}`;
  return kind === 'test' ? `test_${name}` : name;
}
