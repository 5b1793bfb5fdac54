{# One row for each value that occurs more than once. NULL is left to not_null. #}
{% test unique(model, column_name) -%}
  {{ adapter.dispatch('test_unique', 'dbt')(model, column_name) }}
{%- endtest %}

{% macro default__test_unique(model, column_name) -%}
  select unique_field, count(*) as n_records
  from (select {{ column_name }} as unique_field from {{ model }}) as tested
  group by unique_field
  having count(unique_field) > 1
{%- endmacro %}
