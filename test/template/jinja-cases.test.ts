import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { WhError } from '../../src/diagnostics/diagnostic.ts';
import { renderTemplate } from '../../src/template/index.ts';

const cases = JSON.parse(readFileSync(new URL('../fixtures/jinja-cases.json', import.meta.url), 'utf8'));

describe('renders as Jinja2 does', () => {
  for (const { name, template, expected, error } of cases) {
    test(name, () => {
      if (error) expect(() => renderTemplate(template)).toThrow(WhError);
      else expect(renderTemplate(template)).toBe(expected);
    });
  }
});
