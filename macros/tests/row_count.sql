{# One row, with the count, when the count is out of bounds. Both bounds are included. #}
{% test row_count(model, min=none, max=none) -%}
  {{ adapter.dispatch('test_row_count', 'wh')(model, min, max) }}
{%- endtest %}

{% macro default__test_row_count(model, min=none, max=none) -%}
  {%- if min is none and max is none -%}
    {{ exceptions.raise_compiler_error('The row_count test needs `min`, `max` or both.') }}
  {%- endif -%}
  select row_count
  from (select count(*) as row_count from {{ model }}) as counted
  where row_count < {{ min or 0 }}{{ ' or row_count > ' ~ max if max is not none }}
{%- endmacro %}
