/** A text file of the user's. `path` is relative to the project, with forward slashes. */
export interface SourceFile {
  readonly path: string;
  readonly text: string;
}

export interface Location {
  readonly file: string;
  /** The first line is 1. */
  readonly line?: number | undefined;
  /** From 1, in UTF-16 units. */
  readonly column?: number | undefined;
  /** The first place after what is meant, where that is known. */
  readonly end?: { readonly line: number; readonly column: number } | undefined;
  /** The text of `line` and of up to two lines before it, for the code frame. */
  readonly excerpt?: readonly string[] | undefined;
}

const EXCERPT_LINES = 3;

/** Costs a pass over the text, so keep offsets around and call this only for a diagnostic. */
export function locate(source: SourceFile, offset: number): Location {
  const lines = source.text.slice(0, offset).split('\n');
  const start = lines.pop() ?? '';
  const [rest = ''] = source.text.slice(offset).split('\n', 1);
  return {
    file: source.path,
    line: lines.length + 1,
    column: start.length + 1,
    excerpt: [...lines, start + rest].slice(-EXCERPT_LINES).map((line) => line.replace(/\r$/, '')),
  };
}

/** `file:line:column`, as far as they are known. */
export function formatLocation({ file, line, column }: Location): string {
  return [file, line, column].filter((part) => part !== undefined).join(':');
}
