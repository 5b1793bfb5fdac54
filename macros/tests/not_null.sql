{# The rows that lack a value, whole, so that a sample says which they are. #}
{% test not_null(model, column_name) -%}
  {{ adapter.dispatch('test_not_null', 'dbt')(model, column_name) }}
{%- endtest %}

{% macro default__test_not_null(model, column_name) -%}
  select * from {{ model }} where {{ column_name }} is null
{%- endmacro %}
