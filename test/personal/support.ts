import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import type { TestProject } from '../support/project.ts';

/** The files below `target/` that have the text. */
export function artifactsWith(project: TestProject, text: string) {
  const paths = globSync('target/**', { cwd: project.root });
  return paths.filter((path) => readFileSync(project.path(path), 'utf8').includes(text)).toSorted();
}
