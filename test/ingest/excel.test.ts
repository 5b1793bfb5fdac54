import { writeXlsx } from 'hucre/xlsx';
import { expect, test } from 'vitest';
import { DBT } from '../project/load.ts';
import { TestProject } from '../support/project.ts';
import { projectOf, refusal, table, texts, typed, types, type Case } from './support.ts';

type Rows = (string | number | boolean | Date | null)[][];

const sheet = (rows: Rows, more = {}) => ({ name: 'Sales', rows, ...more });
const book = async (sheets: object[], settings = {}, options = {}): Promise<Case> => ({
  file: 'book.xlsx',
  content: await writeXlsx({ sheets, ...options }),
  ...settings,
});
const day = (text: string) => new Date(`${text}Z`);

const HEADER = ['id', 'price', 'day'];
const BODY: Rows = [
  ['007', 19.99, day('2024-01-31T00:00')],
  ['8', 0.01, null],
];
const ROWS = [
  ['007', '19.99', '2024-01-31'],
  ['8', '0.01', null],
];
const columns = typed({ id: 'varchar', price: 'decimal(9,2)', day: 'date' });
const NOTES = { name: 'Notes', rows: [['Ask the shop']] };

test('numbers, dates and times are exact', async () => {
  const clock = (value: number, numFmt: string) => ({ value, style: { numFmt } });
  const cells = new Map([
    ['1,5', clock(10 / 24, 'hh:mm')],
    ['2,5', clock(1.5, '[h]:mm')],
  ]);
  const rows = [
    ['id', 'total', 'tiny', 'at', 'ok', 'span', 'note'],
    [9007199254740991, 3 * 19.99, 1e-7, day('2024-01-31T10:00:00.123'), true, null, ' a,"b"\n'],
    [2, 0.1 + 0.2, Math.PI, day('2024-02-29T00:00'), false, null, '张'],
  ];
  const project = projectOf({
    t: await book([sheet(rows, { cells })]),
    old_mac: await book([sheet([HEADER, ...BODY])], {}, { dateSystem: '1904' }),
  });
  await project.ok('run');
  expect(await texts(project, table('t'))).toEqual([
    ['2', '0.30', '3.141592653589793', '2024-02-29 00:00:00', 'false', '36:00:00', '张'],
    ['9007199254740991', '59.97', '0.000000100000000', '2024-01-31 10:00:00.123', 'true', '10:00:00', ' a,"b"\n'],
  ]);
  expect(await types(project, table('t'))).toMatchObject({
    id: 'BIGINT',
    total: 'DECIMAL(21,2)',
    at: 'TIMESTAMP',
    ok: 'BOOLEAN',
  });
  expect(await texts(project, table('old_mac'))).toEqual(ROWS);
});

test('a sheet as people keep it loads like a clean one', async () => {
  const cases = {
    offset: await book([sheet([[], ...[HEADER, BODY[0]!, [], BODY[1]!].map((row) => [null, ...row])])]),
    title: await book([sheet([['Sales in January'], [], HEADER, ...BODY])], { columns }),
    skipped: await book([sheet([['Sales in January'], HEADER, ...BODY])], { skip_rows: 1 }),
    extras: await book([sheet([HEADER, [null, 'EUR'], ...BODY, [], ['Total', 20]])]),
    headerless: await book([sheet(BODY)], { header: false, columns }),
    typed_in: await book([sheet([HEADER, ['007', '19,99', '31.01.2024'], BODY[1]!])], {
      decimal_separator: ',',
      date_format: 'dd.MM.yyyy',
    }),
    named: await book([NOTES, sheet([HEADER, ...BODY])], { sheet: 'sales' }),
    second: await book([NOTES, sheet([HEADER, ...BODY])], { sheet: 2 }),
    declared: await book([NOTES, sheet([HEADER, ...BODY])], { columns }),
    first: await book([{ name: 'Empty', rows: [] }, NOTES, sheet([HEADER, ...BODY])]),
  };
  const project = projectOf(cases);
  expect((await project.ok('run')).output).toContain('The sheet "Sales" was loaded, and not "Notes"');
  for (const name of Object.keys(cases)) expect(await texts(project, table(name)), name).toEqual(ROWS);
});

test('a label that spans rows is on each of them', async () => {
  const merges = [{ startRow: 1, endRow: 2, startCol: 0, endCol: 0 }];
  const project = projectOf({
    t: await book([
      sheet(
        [
          ['region', 'n'],
          ['north', 1],
          [null, 5],
        ],
        { merges },
      ),
    ]),
  });
  await project.ok('run');
  expect(await texts(project, table('t'))).toEqual([
    ['north', '1'],
    ['north', '5'],
  ]);
});

test('a workbook is a seed, unless a CSV file has its name or the project is one of dbt', async () => {
  const { content } = await book([NOTES, sheet([HEADER, ...BODY])]);
  const seeds = {
    'seeds/sales.xlsx': content,
    'seeds/~$sales.xlsx': 'lock',
    'seeds/both.xlsx': content,
    'seeds/both.csv': 'n\n1\n',
  };
  const project = new TestProject({ ...seeds, 'project.yml': 'name: shop\nseeds: {shop: {sales: {+sheet: Sales}}}' });
  await project.ok('run');
  expect(await texts(project, "{{ ref('sales') }}")).toEqual(ROWS);
  expect(await texts(project, "{{ ref('both') }}")).toEqual([['1']]);
  expect((await new TestProject({ ...DBT, ...seeds }).ok('ls')).stdout).not.toContain('sales');
});

test('formulas that are all 0 are doubted', async () => {
  const { output } = await projectOf({ t: await book(withCell({ formula: 'B2*2', formulaResult: 0 })) }).ok('run');
  expect(output).toContain('may never have been computed');
});

const withCell = (cell: object) => [sheet([HEADER, ...BODY], { cells: new Map([['2,1', cell]]) })];

test.each<[string, Promise<Case> | Case, ...string[]]>([
  [
    'an error among numbers',
    book(withCell({ value: '#N/A', type: 'error' }), { columns }),
    'book.xlsx:3',
    '"#N/A" in column "price"',
  ],
  ['a formula without its result', book(withCell({ formula: 'B2*2', value: null })), 'book.xlsx:3', 'cell B3'],
  ['an id that has lost its last digits', book(withCell({ value: 2 ** 60 })), 'book.xlsx:3', 'as text'],
  ['a title', book([sheet([['Sales'], HEADER, ...BODY])]), 'book.xlsx:1', 'skip_rows'],
  ['a sheet for each month', book([sheet([HEADER]), sheet([HEADER], { name: 'May' })]), '"Sales", "May"', 'Set sheet'],
  ['no such sheet', book([sheet([HEADER])], { sheet: 'Sale' }), 'Did you mean "Sales"'],
  ['text in it', { file: 'book.xlsx', content: 'id\n1\n' }, "Can't read", 'format: csv'],
])('a workbook with %s is refused with the cause', async (_, one, ...parts) => {
  const output = await refusal(await one);
  for (const part of parts) expect(output).toContain(part);
});
