import type { Site, TemplateSource } from './site.ts';
import type { Body, Callable, MacroHeader, Statement } from './syntax/ast.ts';
import { TemplateParser } from './syntax/parser.ts';
import { syntaxError } from './syntax/syntax-error.ts';
import { Tokenizer } from './syntax/tokenizer.ts';

/** Parsed once, and rendered any number of times in any context. */
export interface Template {
  /** Without a byte-order mark and with `\n` line ends. Every offset refers to this text. */
  readonly source: TemplateSource;
  readonly body: Body;
}

interface NamedBlock {
  readonly name: string;
  /** The opening tag. */
  readonly site: Site;
  /** The whole block, with its tags. */
  readonly text: string;
}

export interface MacroBlock extends NamedBlock, MacroHeader {
  readonly parameters: readonly string[];
  readonly callable: Callable;
}

interface BodyBlock<Kind> extends NamedBlock {
  readonly kind: Kind;
  /** The text between the tags. */
  readonly body: string;
  /** The body, with its true positions in the file. */
  readonly template: Template;
}

export type SnapshotBlock = BodyBlock<'snapshot'>;
/** Its body needn't be valid Jinja unless `template` is read. */
export type DocsBlock = BodyBlock<'docs'>;
type Block = MacroBlock | SnapshotBlock | DocsBlock;

export function hasJinja(text: string): boolean {
  return /\{[{%#]/.test(text);
}

export function parseTemplate(file: TemplateSource): Template {
  const source = normalize(file);
  // Jinja drops one final newline.
  return parsePart(source, 0, source.text.length - (source.text.endsWith('\n') ? 1 : 0));
}

const TOP_LEVEL =
  /\{#.*?#\}|\{%[-+]?\s*raw\s*-?%\}.*?\{%[-+]?\s*endraw\b|\{%[-+]?\s*((?:end)?(?:macro|test|materialization|snapshot|docs))\b/gs;

/** The blocks of a file of macros, snapshots or docs. As in dbt, what lies between them is ignored. */
export function parseBlocks(file: TemplateSource): readonly Block[] {
  const source = normalize(file);
  const scanner = new RegExp(TOP_LEVEL);
  const blocks: Block[] = [];
  for (let found = scanner.exec(source.text); found; found = scanner.exec(source.text)) {
    if (found[1] === undefined) continue;
    const tokenizer = new Tokenizer(source, found.index, source.text.length);
    const statement = parseWith(tokenizer, (parser) => parser.parseOneStatement());
    if (statement) blocks.push(...blocksOf(source, statement));
    scanner.lastIndex = tokenizer.position;
  }
  return blocks;
}

function normalize(file: TemplateSource): TemplateSource {
  if (!file.text.startsWith('\uFEFF') && !file.text.includes('\r')) return file;
  return { ...file, text: file.text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n') };
}

function parsePart(source: TemplateSource, start: number, end: number): Template {
  return { source, body: parseWith(new Tokenizer(source, start, end), (parser) => parser.parseAsRoot().children) };
}

function parseWith<T>(tokenizer: Tokenizer, parse: (parser: TemplateParser) => T): T {
  try {
    return parse(new TemplateParser(tokenizer));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw syntaxError(tokenizer.source, tokenizer.tagStart, 'This is nested too deeply to read.');
  }
}

function blocksOf(source: TemplateSource, statement: Statement): Block[] {
  if (!('span' in statement)) return [];
  const { start, bodyStart, bodyEnd, end } = statement.span;
  const place = { site: { source, offset: start }, text: source.text.slice(start, end) };
  if (statement.typename === 'Definition') {
    const { header, callable } = statement;
    return [
      { ...place, ...header, name: callable.name, parameters: callable.parameters.map(({ name }) => name), callable },
    ];
  }
  const named = { ...place, name: statement.name, body: source.text.slice(bodyStart, bodyEnd) };
  if (statement.typename === 'Snapshot')
    return [{ ...named, kind: 'snapshot', template: { source, body: statement.body } }];
  let parsed: Template | undefined;
  return [
    {
      ...named,
      kind: 'docs',
      get template() {
        return (parsed ??= parsePart(source, bodyStart, bodyEnd));
      },
    },
  ];
}
