import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { describe, expect, test } from 'vitest';
import { COMMANDS } from '../src/cli/registry.ts';
import { repository, TestProject, wh } from './support/project.ts';

// A fenced block with a path after its language is a file of the page's project. The lines of a `sh run` block are run
// there, in order. Each must succeed, unless a comment such as `# exits with 1` ends it. A `text output` block must be
// part of what the last of them printed, apart from durations.
const read = (path: string) => readFileSync(join(repository, path), 'utf8');
const manual = globSync('docs/*.md', { cwd: repository });
const pages = ['README.md', 'CHANGELOG.md', ...manual].map((path) => ({ path, text: read(path) }));

function blocksOf(text: string) {
  return [...text.matchAll(/^```\w+ (\S+)\n([^]*?)^```$/gm)].map(([, label, body]) => ({ label, body }));
}

function wordsOf(line: string) {
  const words = [...line.matchAll(/"([^"]*)"|'([^']*)'|(#.*)|(\S+)/g)].filter((match) => match[3] === undefined);
  return words.map(([, double, single, , bare]) => double ?? single ?? bare);
}

const withoutDurations = (text: string) => text.replaceAll(/\b[\d.]+ m?s\b/g, 'a moment');
const withoutBlocks = (text: string) => text.replaceAll(/^```[^]*?^```$/gm, '');

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(text: string) {
  return [...withoutBlocks(text).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

/** Someone who follows a page, starting in an empty folder. */
class Reader {
  private readonly project = new TestProject({ 'project.yml': null });
  private folder = '.';
  printed = '';

  save(path: string, text: string) {
    this.project.write({ [join(this.folder, path)]: text });
  }

  async type(line: string) {
    const [program, ...args] = wordsOf(line);
    if (program === 'cd') {
      this.folder = join(this.folder, args[0]);
      return;
    }
    expect(program).toBe('wh');
    const cwd = this.project.path(this.folder);
    // These have no project, and take their paths from the current folder.
    if (['hive', 'import'].includes(args[0])) {
      const words = [join(repository, 'bin/wh.cjs'), ...args];
      this.printed = execFileSync(process.execPath, words, { cwd, encoding: 'utf8', stdio: 'pipe' });
      return;
    }
    if (args[0] !== 'init' && !['project.yml', 'dbt_project.yml'].some((name) => existsSync(join(cwd, name))))
      this.save('project.yml', 'name: shop\n');
    const { code, output } = await wh([...args, '--project-dir', cwd]);
    expect(code, output).toBe(Number(/# exits with (\d+)$/.exec(line)?.[1] ?? 0));
    this.printed = output;
  }
}

describe.each(pages)('$path', ({ path, text }) => {
  const blocks = blocksOf(text);

  test.runIf(blocks.some(({ label }) => label === 'run'))('has examples that work', async () => {
    const reader = new Reader();
    for (const { label, body } of blocks) {
      if (label === 'output') {
        expect(withoutDurations(reader.printed)).toContain(withoutDurations(body));
      } else if (label === 'run') {
        const lines = body.replaceAll('\\\n', ' ').split('\n');
        for (const line of lines.filter((each) => wordsOf(each).length > 0)) await reader.type(line);
      } else {
        reader.save(label, body);
      }
    }
  });

  test('links only to files and headings that exist', () => {
    const prose = withoutBlocks(text).replaceAll(/`[^`]*`/g, '');
    const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(([, file, anchor]) => {
      const target = file === '' ? path : join(dirname(path), file);
      return !existsSync(join(repository, target)) || (anchor !== '' && !anchorsOf(read(target)).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });
});

test('the README leads to every page', () => {
  expect(manual.filter((path) => !read('README.md').includes(`(${path})`))).toEqual([]);
});

test.each(Object.keys(COMMANDS))('the manual has wh %s and each of its flags', async (name) => {
  expect(read('docs/command-line.md')).toMatch(new RegExp(`\`${name}[\` ]`));
  const { stdout } = await wh([...name.split(' '), '--help']);
  const mentioned = new Set(manual.flatMap((path) => read(path).match(/--[a-z-]+/g) ?? []));
  const flags = [...stdout.matchAll(/^ {2}(?:-\w, )?(--[a-z-]+)/gm)].map(([, flag]) => flag);
  expect(flags.filter((flag) => !mentioned.has(flag))).toEqual([]);
});
