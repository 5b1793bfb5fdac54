import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { WhError } from '../../src/diagnostics/diagnostic.ts';
import { Decimal, hostFunction, pythonModules, renderTemplate } from '../../src/template/index.ts';

// By topic: each template with what Jinja2 3.1 renders for it, or null where it raises an error.
const topics: Record<string, Record<string, string | null>> = JSON.parse(
  readFileSync(new URL('../fixtures/jinja-language.json', import.meta.url), 'utf8'),
);

const context = {
  modules: pythonModules,
  Decimal: hostFunction('Decimal', ['text: str'], (text) => Decimal.parse(text)),
};

describe.each(Object.entries(topics))('%s', (_, cases) => {
  test.each(Object.entries(cases))('%s', (template, expected) => {
    if (expected === null) expect(() => renderTemplate(template, context)).toThrow(WhError);
    else expect(renderTemplate(template, context)).toBe(expected);
  });
});
