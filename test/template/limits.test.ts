import { describe, expect, test } from 'vitest';
import { pythonModules, renderTemplate } from '../../src/template/index.ts';
import { failureOf } from './failure.ts';

const grow = (first: string, next: string) =>
  `{% set ns = namespace(x=${first}) %}{% for i in range(99) %}{% set ns.x = ${next} %}{% endfor %}`;
const twoTrees = `${grow('[1]', '[ns.x, ns.x]')}{% set a = ns.x %}${grow('[1]', '[ns.x, ns.x]')}`;

describe('a runaway template is refused at its line', () => {
  test.each([
    ['{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}', 'nested calls'],
    ['{% for x in [1] recursive %}{{ loop([1]) }}{% endfor %}', 'nested calls'],
    ['{% for a in range(9999) %}{% for b in range(9999) if false %}{% endfor %}{% endfor %}', 'loop passes|seconds'],
    ["{% for a in range(99) %}{{ 'a' * 1000000 }}{% endfor %}", 'characters'],
    ["{{ 'a' * 10 ** 12 }}", 'characters'],
    ["{{ 'a'.ljust(10 ** 12) }}", 'characters'],
    [grow("'a'", 'ns.x ~ ns.x'), 'characters'],
    [grow("'a'", "'%s%s' % (ns.x, ns.x)"), 'characters'],
    [grow("'a'", "'{0}{0}'.format(ns.x)"), 'characters'],
    [grow('[1]', 'ns.x + ns.x'), 'items'],
    ['{{ [1] * 10 ** 12 }}', 'items'],
    ['{{ range(10 ** 12) | list }}', 'items'],
    ['{{ modules.itertools.count() | list }}', 'items'],
    [`${twoTrees}{{ a == ns.x }}`, 'items'],
    ['{{ 2 ** (10 ** 30) }}', 'bits'],
    [grow('3', 'ns.x * ns.x'), 'bits'],
    ["{{ modules.re.match('(a+)+$', 'a' * 50 ~ 'b') }}", 'seconds'],
  ])('%s', { timeout: 60_000 }, (template, unit) => {
    expect(failureOf(`select\n${template}`)).toMatchObject({
      code: 'template-limit',
      message: expect.stringMatching(unit),
      location: { line: 2 },
    });
  });
});

test('brackets nested past the stack are an error, not a crash', () => {
  expect(failureOf(`{{ ${'('.repeat(20_000)}1${')'.repeat(20_000)} }}`)?.message).toContain('nested too deeply');
});

describe("a template can't reach Node", () => {
  const owners = ["''", '[]', '{}', '1', '(1,)', 'range', 'namespace()', 'cycler(1)', 'modules', 'modules.re', 'data'];
  test.each(['constructor', '__proto__', 'prototype', 'toString', 'call', 'typeName', '__class__'])('%s', (name) => {
    const probes = owners.flatMap((owner) => [
      `(${owner}).${name}`,
      `(${owner})['${name}']`,
      `(${owner}) | attr('${name}')`,
    ]);
    const template = `{{ [${probes.join(', ')}] | select('defined') | list }}`;
    expect(renderTemplate(template, { modules: pythonModules, data: { a: 1 } })).toBe('[]');
  });

  test('its globals are undefined', () => {
    expect(renderTemplate("{{ [process, globalThis, require, constructor] | select('defined') | list }}")).toBe('[]');
  });

  test('a JavaScript function is refused as data', () => {
    expect(() => renderTemplate('{{ f() }}', { f: () => 1 })).toThrow("can't be given a JavaScript function");
  });
});
