{# One row for each combination that occurs more than once. Here a NULL equals a NULL. #}
{% test unique_combination(model, columns) -%}
  {{ adapter.dispatch('test_unique_combination', 'wh')(model, columns) }}
{%- endtest %}

{% macro default__test_unique_combination(model, columns) -%}
  {%- set key = columns if columns is string else columns | join(', ') -%}
  select {{ key }}, count(*) as n_records
  from {{ model }}
  group by {{ key }}
  having count(*) > 1
{%- endmacro %}
