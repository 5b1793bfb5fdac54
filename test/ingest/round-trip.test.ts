import fc from 'fast-check';
import { expect, test } from 'vitest';
import { projectOf, table, texts, typed, type Case } from './support.ts';

const field = fc.string({
  unit: fc.constantFrom('a', '7', ' ', ',', ';', '\t', '"', "'", '\\', '#', '\n', '\r', '\r\n', '张', '😀'),
  maxLength: 5,
});
const file = fc.record({
  rows: fc.array(fc.record({ fields: fc.tuple(field, field), end: fc.constantFrom('\n', '\r\n', '\r', '\n\n') }), {
    maxLength: 6,
  }),
  delimiter: fc.constantFrom(',', ';', '\t', '|'),
  /** Otherwise each row ends in its own way. */
  end: fc.constantFrom('\n', '\r\n', undefined),
  quotesAll: fc.boolean(),
  encoding: fc.constantFrom('utf-8' as const, 'utf-16le' as const),
});

test('any text comes back from a CSV file as it was written', async () => {
  const samples = fc.sample(file, { seed: 6, numRuns: 80 });
  const cases = samples.map(({ rows, delimiter, end, quotesAll, encoding }): Case => {
    const write = (text: string) =>
      quotesAll || /["\r\n]/.test(text) || text.includes(delimiter) ? `"${text.replaceAll('"', '""')}"` : text;
    const lines = rows.map((row, id) => [`${id}`, ...row.fields].map(write).join(delimiter) + (end ?? row.end));
    const content = Buffer.from(['id', 'a', 'b'].join(delimiter) + (end ?? '\n') + lines.join(''), encoding);
    return { content, encoding, columns: typed({ id: 'int', a: 'varchar', b: 'varchar' }) };
  });
  const project = projectOf(Object.fromEntries(cases.map((one, index) => [`t${index}`, one])));
  await project.ok('run');

  const all = cases
    .map((_, index) => `select ${100 + index} as sample, * from ${table(`t${index}`)}`)
    .join(' union all ');
  const written = samples.flatMap(({ rows }, index) =>
    rows.map(({ fields }, id) => [`${100 + index}`, `${id}`, ...fields.map((text) => text || null)]),
  );
  expect(await texts(project, `(${all})`)).toEqual(written);
});
