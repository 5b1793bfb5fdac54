import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { createServer, get } from 'node:http';
import type { AddressInfo } from 'node:net';
import { create } from 'tar';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { TestProject, type Files } from '../support/project.ts';

const packageFiles = (name: string, edition: string, more: Files = {}) => ({
  'dbt_project.yml': `name: ${name}`,
  'macros/edition.sql': `{% macro edition() %}${edition}{% endmacro %}`,
  ...more,
});

/** What the stand-in for the hub serves, by path. */
const served = new Map<string, string | Buffer>();
const requests: { url: string; authorization?: string }[] = [];
const hub = createServer(({ url = '', headers: { authorization } }, response) => {
  requests.push({ url, authorization });
  response.writeHead(served.has(url) ? 200 : 404).end(served.get(url));
});
const hubUrl = () => `http://127.0.0.1:${(hub.address() as AddressInfo).port}`;
beforeAll(() => new Promise<void>((resolve) => hub.listen(0, '127.0.0.1', resolve)));
beforeEach(() => {
  served.clear();
  requests.length = 0;
});
afterAll(() => void hub.close());

async function publish(name: string, version: string, more: Files = {}) {
  const { root } = new TestProject(packageFiles(name, version, more));
  const archive = `/${name}-${version}.tar.gz`;
  served.set(archive, await create({ cwd: root, gzip: true, prefix: name }, readdirSync(root)).concat());
  const path = `/api/v1/acme/${name}.json`;
  const { versions } = JSON.parse(String(served.get(path) ?? '{}'));
  served.set(
    path,
    JSON.stringify({
      name,
      versions: { ...versions, [version]: { version, downloads: { tarball: hubUrl() + archive } } },
    }),
  );
}

function listing(packages: string, files: Files = {}) {
  const project = new TestProject({ 'packages.yml': `packages:\n  - ${packages}`, ...files });
  project.env = { DBT_PACKAGE_HUB_URL: hubUrl(), no_proxy: '127.0.0.1' };
  return project;
}

const editionOf = async (project: TestProject, name = 'tools') =>
  (await project.ok('compile --quiet --inline', `{{ ${name}.edition() }}`)).stdout.trim();

function gitRepository(files: Files) {
  const folder = new TestProject({ 'project.yml': null });
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
      cwd: folder.root,
      encoding: 'utf8',
    }).trim();
  const commit = (changes: Files) => {
    folder.write(changes);
    git('add', '.');
    git('commit', '--quiet', '--no-gpg-sign', '-m', 'Change');
    return git('rev-parse', 'HEAD');
  };
  git('init', '--quiet', '--initial-branch=main');
  return { url: folder.root, git, commit, first: commit(files) };
}

test('a project whose packages are missing says what to do', async () => {
  const { code, stderr } = await listing('local: tools').wh('ls');
  expect(code).toBe(2);
  expect(stderr).toContain('packages.yml:1');
  expect(stderr).toContain('Run "wh deps".');
});

test('a local package is linked, with those that it lists', async () => {
  const project = listing('local: lib/tools', {
    'lib/tools/dbt_project.yml': 'name: tools',
    'lib/tools/packages.yml': 'packages: [{local: ../base}, {local: ../..}]',
    'lib/base/project.yml': 'name: base',
  });
  await project.ok('deps');
  await project.ok('deps');
  project.write({ 'lib/base/macros/a.sql': '{% macro edition() %}edited{% endmacro %}' });
  expect(await editionOf(project, 'base')).toBe('edited');
  expect(readdirSync(project.path('dbt_packages'))).toEqual(['base', 'tools']);
});

test('a branch is locked to its commit until an upgrade, or a change of the list', async () => {
  const { url, git, commit, first } = gitRepository(packageFiles('tools', 'one'));
  git('tag', 'v1');
  const project = listing(`{git: ${url}, revision: main}`);
  await project.ok('deps');
  expect(parse(project.read('package-lock.yml')).packages).toEqual([{ name: 'tools', git: url, revision: first }]);
  commit(packageFiles('tools', 'two'));
  await project.write({ dbt_packages: null }).ok('deps');
  expect(await editionOf(project)).toBe('one');
  await project.ok('deps --upgrade');
  expect(await editionOf(project)).toBe('two');
  await project.write({ 'packages.yml': `packages: [{git: ${url}, revision: v1}]` }).ok('deps');
  expect(await editionOf(project)).toBe('one');
});

test('a package may be a folder of a repository, whose address stays a template in the lock file', async () => {
  const { url } = gitRepository({ 'sql/dbt_project.yml': 'name: tools' });
  const project = listing(`{git: "{{ env_var('REPOSITORY') }}", subdirectory: sql}`);
  project.env['REPOSITORY'] = url;
  expect((await project.ok('deps')).stderr).toContain('has no revision');
  expect(readdirSync(project.path('dbt_packages/tools'))).toEqual(['dbt_project.yml']);
  expect(project.read('package-lock.yml')).not.toContain(url);
});

test('the hub gives the newest release that everyone allows, and the lock file keeps it', async () => {
  for (const version of ['1.0.0', '1.2.0', '1.10.0', '1.11.0-b1', '2.0.0']) await publish('tools', version);
  await publish('reports', '0.1.0', { 'packages.yml': 'packages: [{package: acme/tools, version: "<1.5.0"}]' });
  const tools = '{package: acme/tools, version: [">=1.0.0", "<2.0.0"]}';
  const project = listing(tools);
  await project.ok('deps');
  expect(await editionOf(project)).toBe('1.10.0');
  await project.write({ 'packages.yml': `packages: [${tools}, {package: acme/reports, version: 0.1.0}]` }).ok('deps');
  expect(await editionOf(project)).toBe('1.2.0');
  await project.write({ 'packages.yml': `packages: [${tools}]` }).ok('deps');
  expect(await editionOf(project)).toBe('1.2.0');
  expect(readdirSync(project.path('dbt_packages'))).toEqual(['tools']);
  await project.ok('deps --upgrade');
  expect(await editionOf(project)).toBe('1.10.0');
});

test("an archive installs, and --lock doesn't", async () => {
  await publish('tools', '1.0.0');
  const project = listing(`{tarball: "${hubUrl()}/tools-1.0.0.tar.gz", name: tools}`);
  await project.ok('deps --lock');
  expect([existsSync(project.path('package-lock.yml')), existsSync(project.path('dbt_packages/tools'))]).toEqual([
    true,
    false,
  ]);
  await project.ok('deps');
  expect(await editionOf(project)).toBe('1.0.0');
});

test.each([
  ['{package: acme/nothing, version: 1.0.0}', 'the hub has no such package'],
  ['{package: acme/tools, version: 3.0.0}', 'The newest are 1.0.0'],
  ['{package: acme/broken, version: 1.0.0}', "Can't install acme/broken"],
  ['{package: acme/tools}', '"version" is missing'],
  ['{pakage: acme/tools}', 'Did you mean "package"?'],
  ['{local: nowhere}', 'it has no dbt_project.yml'],
  ['{git: ./nowhere, revision: main}', 'does not exist'],
  ['{git: ./nowhere, revision: --help}', 'start with a dash'],
])('%s is refused at its line, and what was installed stays', async (entry, message) => {
  await publish('tools', '1.0.0');
  await publish('broken', '1.0.0');
  served.set('/broken-1.0.0.tar.gz', '<html>Not an archive</html>');
  const project = listing('{package: acme/tools, version: 1.0.0}');
  await project.ok('deps');
  const lock = project.read('package-lock.yml');
  const { code, stderr } = await project.write({ 'packages.yml': `packages:\n  - ${entry}` }).wh('deps');
  expect(code).toBe(2);
  expect(stderr).toContain(message);
  expect(stderr).toContain('packages.yml:2');
  expect(readdirSync(project.path('dbt_packages'))).toEqual(['tools']);
  expect(project.read('package-lock.yml')).toBe(lock);
});

test("files that aren't wh's to remove are kept", async () => {
  const project = listing('local: dbt_packages/mine', {
    'dbt_packages/mine/dbt_project.yml': 'name: tools',
    'dbt_packages/notes/a.txt': '',
  });
  await project.ok('deps');
  expect(readdirSync(project.path('dbt_packages'))).toEqual(['mine', 'notes']);
  expect((await project.write({ 'project.yml': 'name: shop\npackages-install-path: .' }).wh('deps')).code).toBe(2);
});

test('an archive is fetched with the credentials in its address, and installed under the name of its entry', async () => {
  await publish('tools', '1.0.0');
  const address = hubUrl().replace('//', `//reader:{{ env_var('DBT_ENV_SECRET_TOKEN') }}@`);
  const project = listing(`{tarball: "${address}/tools-1.0.0.tar.gz", name: vendored}`);
  project.env['DBT_ENV_SECRET_TOKEN'] = 'xyzzy%21';
  const { output } = await project.ok('deps');
  expect(requests).toEqual([{ url: '/tools-1.0.0.tar.gz', authorization: `Basic ${btoa('reader:xyzzy!')}` }]);
  expect(output + project.read('package-lock.yml')).not.toContain('xyzzy');
  expect(readdirSync(project.path('dbt_packages'))).toEqual(['vendored']);
  expect(parse(project.read('package-lock.yml')).packages).toMatchObject([{ name: 'vendored' }]);
  expect(await editionOf(project)).toBe('1.0.0');
});

test('downloads go through the proxy that the environment names, unless no_proxy exempts the host', async () => {
  await publish('tools', '1.0.0');
  const relayed: string[] = [];
  const proxy = createServer(({ url = '' }, response) => {
    relayed.push(url);
    get(hubUrl() + new URL(url).pathname, (answer) => answer.pipe(response));
  });
  await new Promise<void>((resolve) => proxy.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void proxy.close());
  const project = listing('{package: acme/tools, version: 1.0.0}');
  project.env['http_proxy'] = `127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  await project.ok('deps');
  expect(relayed).toEqual([]);
  project.env['no_proxy'] = 'example.com';
  await project.ok('deps');
  expect(relayed).toEqual([`${hubUrl()}/api/v1/acme/tools.json`, `${hubUrl()}/tools-1.0.0.tar.gz`]);
});

test('a commit that only a pull request reaches is installed, by its hash or by the ref', async () => {
  const { url, git, commit, first } = gitRepository(packageFiles('tools', 'one'));
  const proposed = commit(packageFiles('tools', 'proposed'));
  git('update-ref', 'refs/pull/7/head', proposed);
  git('reset', '--quiet', '--hard', first);
  for (const revision of [proposed, proposed.slice(0, 12), 'refs/pull/7/head']) {
    const project = listing(`{git: "file://${url}", revision: "${revision}"}`);
    await project.ok('deps');
    expect(await editionOf(project)).toBe('proposed');
  }
});
