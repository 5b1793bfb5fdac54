import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { describe, expect, test } from 'vitest';
import { repository, TestProject } from './support/project.ts';

// A fenced block with a path after its language is a file of the page's project. The lines of a `sh run` block are run
// there, in order, and a `text output` block must be part of what the last of them printed.
const pages = ['README.md', ...globSync('docs/*.md', { cwd: repository })].map((path) => ({
  path,
  text: readFileSync(join(repository, path), 'utf8'),
}));

function blocksOf(text: string) {
  return [...text.matchAll(/^```\w+ (\S+)\n([^]*?)^```$/gm)].map(([, label, body]) => ({ label, body }));
}

function wordsOf(line: string) {
  const words = [...line.matchAll(/"([^"]*)"|'([^']*)'|(#.*)|(\S+)/g)].filter((match) => match[3] === undefined);
  return words.map(([, double, single, , bare]) => double ?? single ?? bare);
}

/** `wh hive` has no project, and takes its paths from the current folder. */
function hive({ root }: TestProject, args: string[]) {
  const words = [join(repository, 'bin/wh.cjs'), 'hive', ...args];
  return execFileSync(process.execPath, words, { cwd: root, encoding: 'utf8', stdio: 'pipe' });
}

describe.each(pages)('$path', ({ path, text }) => {
  const blocks = blocksOf(text);

  test.runIf(blocks.some(({ label }) => label === 'run'))('has examples that work', async () => {
    const project = new TestProject({ 'project.yml': null });
    let printed = '';
    for (const { label, body } of blocks) {
      if (label === 'output') {
        expect(printed).toContain(body);
      } else if (label === 'run') {
        if (!['project.yml', 'dbt_project.yml'].some((name) => existsSync(project.path(name))))
          project.write({ 'project.yml': 'name: shop\n' });
        for (const [program, command, ...rest] of body
          .replaceAll('\\\n', ' ')
          .split('\n')
          .map(wordsOf)
          .filter((words) => words.length > 0)) {
          expect(program).toBe('wh');
          printed = command === 'hive' ? hive(project, rest) : (await project.ok(command, ...rest)).stdout;
        }
      } else {
        project.write({ [label]: body });
      }
    }
  });

  test('links only to files that exist', () => {
    const prose = text.replaceAll(/^```[^]*?^```$/gm, '').replaceAll(/`[^`]*`/g, '');
    const targets = [...prose.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => target);
    expect(targets.filter((target) => !existsSync(join(repository, dirname(path), target)))).toEqual([]);
  });
});
