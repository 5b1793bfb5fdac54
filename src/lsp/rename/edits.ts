import { WhError } from '../../diagnostics/diagnostic.ts';
import { formatLocation, locate, type Location } from '../../diagnostics/location.ts';
import { isInside } from '../../project/files.ts';
import { withoutRepeatedSpans, type Span } from '../places.ts';
import type { ProjectView } from '../view.ts';

export interface Edit extends Span {
  readonly text: string;
}

export interface Renaming {
  readonly edits: readonly Edit[];
  /** By absolute paths. It is done after the edits. */
  readonly move?: { readonly from: string; readonly to: string };
}

/** A rename is done wholly or not at all. */
export function refuse(reason: string, at?: Span | Location): never {
  const location = at && ('start' in at ? locate(at.file, at.start) : at);
  throw new WhError({ code: 'cannot-rename', message: location ? `${reason} (${formatLocation(location)})` : reason });
}

export function byFile(edits: readonly Edit[]): Map<string, Edit[]> {
  const files = new Map<string, Edit[]>();
  for (const edit of withoutRepeatedSpans(edits).sort((a, b) => a.start - b.start)) {
    files.set(edit.file.absolutePath, [...(files.get(edit.file.absolutePath) ?? []), edit]);
  }
  return files;
}

/** The text of each edited file, by its absolute path. */
export function textsAfter(edits: readonly Edit[]): Map<string, string> {
  const applied = (own: readonly Edit[]): string =>
    own.reduceRight(
      (text, edit) => text.slice(0, edit.start) + edit.text + text.slice(edit.end),
      own[0]?.file.text ?? '',
    );
  return new Map([...byFile(edits)].map(([path, own]) => [path, applied(own)]));
}

/** `wh deps` would undo them. */
export function refuseEditsOfPackages({ workspace: { project } }: ProjectView, spans: readonly Span[]): void {
  const isForeign = ({ file }: Span): boolean => isInside(project.packagesPath, file.absolutePath);
  const foreign = spans.find(isForeign);
  if (foreign) refuse('The name is also written in an installed package.', foreign);
}
