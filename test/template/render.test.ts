import { describe, expect, test } from 'vitest';
import {
  bindMacro,
  callSync,
  hostFunction,
  parseBlocks,
  parseTemplate,
  renderAsync,
  renderNative,
  renderSync,
  renderTemplate,
  type MacroBlock,
  type Value,
} from '../../src/template/index.ts';
import { failureOf } from './failure.ts';

const parse = (text: string) => parseTemplate({ path: 'model.sql', text });
const noGlobals = () => undefined;

test('renderTemplate takes plain data', () => {
  const context = { n: 3, ratio: 0.5, rows: [{ name: 'a', gone: null }] };
  expect(renderTemplate('{{ n // 2 }} {{ ratio }} {{ rows }}', context)).toBe("1 0.5 [{'name': 'a', 'gone': None}]");
});

test('a byte-order mark and Windows line ends change nothing', () => {
  expect(renderTemplate('\uFEFFa\r\n{{ 1 }}\r\n')).toBe('a\n1');
});

describe('an error names its place and a fix', () => {
  test.each([
    ['a\n{{ 1 | uper }}', 2, 'no filter named "uper"', 'upper'],
    ['{% set rows = [] %}\n\n{{ rowz.append(1) }}', 3, '"rowz" is undefined', 'rows'],
    ['\n{% if a %}\n\n', 2, 'never closed', '{% endif %}'],
    ['{% for a in b %}\n{% endif %}', 2, 'Unexpected {% endif %}', '{% endfor %}'],
    ['{{ f({{ x }}) }}', 1, 'Expected an expression', 'without {{ }}'],
    ["{{ 'a'\n  + 1 }}", 2, 'str + int', '~'],
    ["{% include 'a.sql' %}", 1, "isn't supported", 'macro'],
  ])('%j', (template, line, message, hint) => {
    expect(failureOf(template)).toMatchObject({
      location: { line },
      message: expect.stringContaining(message),
      hint: expect.stringContaining(hint),
    });
  });

  test('inside a macro, with the call that led there', () => {
    expect(failureOf('{% macro f() %}\n{{ 1 / 0 }}{% endmacro %}\n{{ f() }}')).toMatchObject({
      location: { line: 2 },
      notes: [expect.stringMatching(/in macro f, called at <template>:3/)],
    });
  });
});

describe('a function that has to wait', () => {
  const template = parse(`{% macro twice(n) %}{{ return(ask(n) * 2) }}{% endmacro -%}
    {% for n in ask([1, 2, 3]) if ask(n) != 2 %}{% set text %}{{ twice(n) }}{% endset %}{{ text }}{{ ',' if not loop.last }}{% endfor %}`);

  test('is called once for each use, in order', async () => {
    const asked: Value[] = [];
    const ask = hostFunction('ask', ['value'], async (value) => {
      asked.push(value);
      return value;
    });
    const { text } = await renderAsync(template, (name) => (name === 'ask' ? ask : undefined));
    expect(text).toBe('2,6');
    expect(asked).toEqual([[1n, 2n, 3n], 1n, 1n, 2n, 3n, 3n]);
  });

  test("is an error in a render that can't wait", () => {
    const ask = hostFunction('ask', ['value'], async (value) => value);
    expect(() => renderSync(template, () => ask)).toThrow('ask() has to wait');
  });
});

test('output maps back to the template', () => {
  const source = "{{ 'a long value' }}\nfrom here";
  const rendered = renderSync(parse(source), noGlobals);
  expect(rendered.siteAt(rendered.text.indexOf('here')).offset).toBe(source.indexOf('here'));
  expect(rendered.siteAt(rendered.text.indexOf('value')).offset).toBeLessThan(source.indexOf('}}'));
});

test('an undefined value can chain, or be refused', () => {
  expect(renderSync(parse('[{{ a.b[0]() }}]'), noGlobals, { undefined: 'chainable' }).text).toBe('[]');
  expect(() => renderSync(parse('{{ a }}'), noGlobals, { undefined: 'strict' })).toThrow('"a" is undefined');
});

test('a YAML value keeps its type', () => {
  const values = ['{{ [1] }}', "{{ '4' | as_number }}", "{{ 'True' | as_bool }}", 'a{{ 1 }}'];
  expect(values.map((text) => renderNative(parse(text), noGlobals))).toEqual([[1n], 4n, true, 'a1']);
});

test('a file of blocks ignores what lies between them', () => {
  const text = `{{ not jinja {# {% macro hidden() %} #}
    {% macro pair(a) %}{{ return([a, a]) }}{% endmacro %} {% docs note %}{{ open{% enddocs %}`;
  const blocks = parseBlocks({ path: 'macros.sql', text });
  expect(blocks.map(({ kind, name }) => `${kind} ${name}`)).toEqual(['macro pair', 'docs note']);
  expect(callSync(bindMacro(blocks[0] as MacroBlock, noGlobals), ['x'])).toEqual(['x', 'x']);
});
