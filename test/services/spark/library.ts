import { expect, it } from 'vitest';
import { asText, macroCases } from '../../library/cases.ts';
import { type GetSpark, parseExactly, SparkProject } from './project.ts';

const ROWS =
  "(values (1, 'b', date '2021-12-31'), (2, 'a', date '2022-01-02'), (3, null, date '2022-04-01')) as t (n, s, d)";
const LATE = "timestamp '2021-12-31 23:59:59'";
const PARTS = ['year', 'quarter', 'month', 'week', 'day', 'hour', 'minute', 'second'];

const each = (calls: string[], from = '') =>
  `select ${calls.map((call, index) => `{{ ${call} }} as c${index}`).join(', ')} ${from}`;

/** Selects that must give on Spark whatever they give on DuckDB. */
const ALIKE = {
  datediff: each(
    PARTS.flatMap((part) => [`datediff("${LATE}", 'd', '${part}')`, `datediff('d', "${LATE}", '${part}')`]),
    `from ${ROWS}`,
  ),
  dates: each(
    [
      ...PARTS.map((part) => `dateadd('${part}', 'n', "${LATE}")`),
      "last_day('d', 'quarter')",
      "date_trunc('week', 'd')",
      'date(2022, 6, 8)',
    ],
    `from ${ROWS}`,
  ),
  aggregates: each(
    [
      "listagg('s', \"'|'\", 'order by n desc')",
      "listagg('n', \"'.'\", 'order by n', 2)",
      "bool_or('n > 2')",
      "any_value('if(n = 2, s, null)')",
    ],
    `from ${ROWS}`,
  ),
  text: each(
    [
      "split_part(\"'a.b'\", \"'.'\", 'n')",
      'split_part("\'a.b\'", "\'.\'", -1)',
      "hash('n')",
      "position('s', \"'ab'\")",
      "right('s', 1)",
      "concat(['s', \"'x'\"])",
      "safe_cast('s', type_int())",
      "cast('n', type_numeric())",
      "cast('n', type_string())",
      'string_literal(escape_single_quotes("it\'s"))',
    ],
    `from ${ROWS}`,
  ),
  arrays: each([
    'array_construct()',
    'array_append(array_construct([1]), 2)',
    'array_concat(array_construct([1]), array_construct([2]))',
  ]),
  series: "{{ date_spine('month', \"date '2022-01-01'\", \"date '2022-04-01'\") }}",
  'JSON numbers': each(
    ["get_json_object('j', '$.a')"],
    `from (values ${['12345678.5', '1e7', '0.00012', '1e21', '1.5e-7', '1.10', '"1.0E7"'].map((value) => `('{"a": ${value}}')`).join(', ')}) as t (j)`,
  ),
};

export function library(spark: GetSpark) {
  it.each(macroCases)('$name', async ({ sql, rows }) => {
    const { stdout } = await new SparkProject(spark(), {}).ok('show --output json --limit -1 --quiet --inline', sql);
    const found: object[] = parseExactly(stdout, '').show;
    expect(asText(found.map(Object.values))).toEqual(asText(rows));
  });

  it.each(Object.entries(ALIKE))('gives what DuckDB gives: %s', async (_, sql) => {
    const project = new SparkProject(spark(), {});
    expect(await project.exactRows(sql)).toEqual(await project.exactRows(sql, 'duck'));
  });

  it("makes, renames, lists and drops relations with dbt's macros", async () => {
    const project = new SparkProject(spark(), {
      'macros/tidy.sql': `{% macro tidy() %}
        {% set first = api.Relation.create(schema=target.schema, identifier='first', type='table') %}
        {% set second = first.incorporate(path={'identifier': 'second'}) %}
        {% do adapter.create_schema(first) %}
        {% do run_query(create_table_as(false, first, 'select 1 as a')) %}
        {% do adapter.rename_relation(first, second) %}
        {% do run_query(create_view_as(first, 'select 1 as a')) %}
        {% for found in adapter.list_relations(none, target.schema) %}
          {{ print(found.identifier ~ ' ' ~ found.type ~ ' ' ~ adapter.get_columns_in_relation(found)[0].name) }}
          {% do adapter.drop_relation(found) %}
        {% endfor %}
        {{ print(adapter.list_relations(none, target.schema) | length) }}
      {% endmacro %}`,
    });
    expect((await project.ok('run-operation tidy --quiet')).stdout).toBe('first view a\nsecond table a\n0\n');
  });
}
