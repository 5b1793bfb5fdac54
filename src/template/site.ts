import { locate, type Location, type SourceFile } from '../diagnostics/location.ts';

export interface TemplateSource extends SourceFile {
  /** For a template that is one value of a larger file, such as YAML: where that value is. */
  readonly embeddedAt?: (() => Location | undefined) | undefined;
  /** For a file that the user didn't write: its errors are shown at the user's call into it. */
  readonly builtIn?: boolean | undefined;
  /** Written for Jinja's own rule, so even a strict render lets it print an undefined value. */
  readonly lenient?: boolean | undefined;
}

/** A place in a template. Cheap to keep; `locateSite` works out its line. */
export interface Site {
  readonly source: TemplateSource;
  readonly offset: number;
}

export function locateSite({ source, offset }: Site): Location {
  return source.embeddedAt?.() ?? locate(source, offset);
}
