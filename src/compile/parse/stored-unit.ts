// A parsed unit as JSON, for the next command. What its files hold anyway is left out: their text, and the columns of
// its YAML entry. So are the places of its settings and refs, which only a diagnostic needs. When one of those is
// asked for, the unit is parsed again.
import { isJson, track, type Codec } from '../../cache/index.ts';
import type { Data } from '../../project/data.ts';
import type { KeyPath } from '../../project/place.ts';
import type { ProjectFile } from '../../project/project.ts';
import type { ColumnProperties, NodeProperties } from '../../project/properties.ts';
import { calledSettings, setOrigin, writtenSettings } from '../../project/resolve-config.ts';
import type { Site } from '../../template/index.ts';
import type { NodeDescription, Reference } from '../node.ts';
import type { Setup } from '../setup.ts';
import type { NodeDraft, Unit } from './draft.ts';

/** What a unit is made from. */
export interface UnitOrigin {
  readonly file: ProjectFile;
  readonly code: string;
  readonly properties?: NodeProperties | undefined;
}

type StoredDraft = readonly [
  node: Pick<NodeDescription, 'config'> & Data,
  /** Whether it is defined in the file of the unit's properties, as a generic test is. */
  inProperties: boolean,
  hasCode: boolean,
  /** Those of its columns, if it has columns. The list is empty if none of them is a template. */
  descriptions: readonly string[] | null,
  written: Data,
  called: Data,
  /** An offset, or a path in YAML. */
  start: number | KeyPath,
  references: readonly Reference[],
  macros: readonly string[],
  rest: Omit<NodeDraft, 'node' | 'start' | 'references' | 'macros'>,
];

export class UnitCodec implements Codec<Unit> {
  private readonly setup: Setup;
  private readonly origin: UnitOrigin;
  private readonly parse: () => Unit;
  private parsed: Unit | undefined;

  constructor(setup: Setup, origin: UnitOrigin, parse: () => Unit) {
    this.setup = setup;
    this.origin = origin;
    this.parse = parse;
  }

  /** A warning quotes the user's lines, so its unit isn't stored. Nor is one with a value that JSON lacks, such as a date. */
  encode({ drafts, diagnostics }: Unit): string | undefined {
    if (diagnostics.length > 0) return undefined;
    const stored = drafts.map((draft) => this.store(draft));
    return isJson(stored) ? JSON.stringify(stored) : undefined;
  }

  decode(json: string): Unit {
    const stored = JSON.parse(json) as StoredDraft[];
    return { drafts: stored.map((draft, index) => this.restore(draft, index)), diagnostics: [] };
  }

  private store(draft: NodeDraft): StoredDraft | undefined {
    const { origin, setup } = this;
    const { node, start, references, macros, vars, envVars, reads, tables, subject } = draft;
    const inProperties = node.file.path !== origin.file.path;
    const canBeRestored =
      (!inProperties || node.file.path === origin.properties?.file.path) &&
      (typeof start === 'number' || start.file.path === node.file.path) &&
      (node.code === '' || node.code === origin.code) &&
      macros.every((macro) => setup.macros.withId(macro.id) === macro);
    if (!canBeRestored) return undefined;
    const columns = 'columns' in node ? node.columns : null;
    // A field that is added to drafts and forgotten here is a type error.
    const rest = { vars, envVars, reads, tables, subject } satisfies Record<keyof StoredDraft[9], unknown>;
    return [
      Object.assign({}, node, LEFT_OUT),
      inProperties,
      node.code !== '',
      columns && (columns === origin.properties?.columns ? [] : columns.map(({ description }) => description)),
      writtenSettings(node.config),
      calledSettings(node.config),
      typeof start === 'number' ? start : start.path,
      references.map(({ name, sourceName, packageName, version }) => ({ name, sourceName, packageName, version })),
      macros.map(({ id }) => id),
      rest,
    ];
  }

  private restore(stored: StoredDraft, index: number): NodeDraft {
    const { origin, setup } = this;
    const [node, inProperties, hasCode, descriptions, written, called, start, references, macros, rest] = stored;
    const file = (inProperties && origin.properties?.file) || origin.file;
    const again = (): NodeDraft | undefined => (this.parsed ??= track(this.parse).value).drafts[index];
    Object.assign(node, { file, code: hasCode ? origin.code : '' });
    if (descriptions) Object.assign(node, { columns: described(origin.properties?.columns ?? [], descriptions) });
    setOrigin(node.config, { written, called, original: () => again()?.node.config });
    return Object.assign(rest, {
      node: node as unknown as NodeDescription,
      start: typeof start === 'number' ? start : { file, path: start },
      references: references.map((reference, at) => new StoredReference(reference, again, at)),
      macros: macros.flatMap((id) => setup.macros.withId(id) ?? []),
    });
  }
}

const LEFT_OUT: Data = { file: undefined, code: undefined, columns: undefined };

function described(columns: readonly ColumnProperties[], texts: readonly string[]): readonly ColumnProperties[] {
  return texts.length === 0 ? columns : columns.map((column, at) => ({ ...column, description: texts[at] ?? '' }));
}

class StoredReference implements Reference {
  readonly name: string;
  readonly sourceName: string | undefined;
  readonly packageName: string | undefined;
  readonly version: string | undefined;
  readonly #again: () => NodeDraft | undefined;
  readonly #index: number;

  constructor(
    { name, sourceName, packageName, version }: Reference,
    again: () => NodeDraft | undefined,
    index: number,
  ) {
    this.name = name;
    this.sourceName = sourceName;
    this.packageName = packageName;
    this.version = version;
    this.#again = again;
    this.#index = index;
  }

  get site(): Site | undefined {
    return this.#again()?.references[this.#index]?.site;
  }
}
