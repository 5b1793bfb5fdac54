import type { Difference } from './scenario.ts';

/** dbt fails on this node, and wh does what was meant. */
function accepts(id: string, status = 'success'): Difference {
  return { exit: 0, results: { [id]: status } };
}

const MISSING_SOURCE = { freshness: { 'source.shop.landing.missing': 'runtime error' } };

/** Where wh differs from dbt even with its safeguards off, by scenario and step. docs/from-dbt.md says the same. */
export const KNOWN_DIFFERENCES: Record<string, Record<string, Difference>> = {
  differences: {
    'a model commits, then fails': { tables: { 'audit tables': { columns: ['table_name VARCHAR'], rows: [] } } },
    'a semicolon after a select': accepts('model.shop.semicolon'),
    'a seed with a very large number': accepts('seed.shop.large'),
    'a seed with the word null among numbers': accepts('seed.shop.null_word'),
    'a name with a space, under quote_columns: false': accepts('seed.shop.unquoted'),
    'a column changes only its letter case': {
      ...accepts('model.shop.cased'),
      tables: {
        cased: {
          columns: ['id INTEGER', 'amount INTEGER'],
          rows: [
            ['1', '2'],
            ['1', '2'],
          ],
        },
      },
    },
    "a unit test whose input isn't built": accepts('unit_test.shop.doubled.doubles', 'pass'),
    'two unit tests of one model fail': {
      results: { 'unit_test.shop.constant.a_wrong': 'fail', 'unit_test.shop.constant.b_wrong': 'fail' },
    },
    'the template of an ephemeral model fails': { results: { 'model.shop.reads_faulty_part': 'error' } },
  },
  // dbt leaves a source that it couldn't check out of sources.json.
  sources: { 'a missing one fails': MISSING_SOURCE, all: MISSING_SOURCE },
};
