{# One row for each value outside the list. A quote in a value may be written once or doubled. #}
{% test accepted_values(model, column_name, values, quote=true) -%}
  {{ adapter.dispatch('test_accepted_values', 'dbt')(model, column_name, values, quote) }}
{%- endtest %}

{% macro default__test_accepted_values(model, column_name, values, quote=true) -%}
  select {{ column_name }} as value_field, count(*) as n_records
  from {{ model }}
  where ({{ column_name }}) not in (
    {%- for value in values -%}
      {{ adapter.quote_text(value | string | replace("''", "'")) if quote else value }}{{ ', ' if not loop.last }}
    {%- endfor -%}
  )
  group by 1
{%- endmacro %}
