{# In a select list: a row for each item of a list. A NULL or empty list gives no row, or with `outer` one NULL. #}
{% macro explode(expression, outer=false) %}
  {{ return(adapter.dispatch('explode', 'wh')(expression, outer)) }}
{% endmacro %}

{% macro duckdb__explode(expression, outer) -%}
  {% if outer -%}
    unnest(case when len({{ expression }}) > 0 then {{ expression }} else [null] end)
  {%- else -%}
    unnest({{ expression }})
  {%- endif %}
{%- endmacro %}

{# A struct from a list of columns, or from a mapping of field names to expressions. #}
{% macro named_struct(fields) %}
  {{ return(adapter.dispatch('named_struct', 'wh')(named_expressions(fields))) }}
{% endmacro %}

{% macro duckdb__named_struct(fields) -%}
  struct_pack({% for name, expression in fields.items() -%}
    {{ adapter.quote(name) }} := {{ expression }}{{ ', ' if not loop.last }}
  {%- endfor %})
{%- endmacro %}

{# An aggregate: the distinct values that aren't NULL, sorted so that a rerun gives the same list. #}
{% macro collect_set(expression) %}
  {{ return(adapter.dispatch('collect_set', 'wh')(expression if expression is string else named_struct(expression))) }}
{% endmacro %}

{% macro duckdb__collect_set(expression) -%}
  coalesce(list_sort(list(distinct {{ expression }}) filter (where ({{ expression }}) is not null), 'ASC', 'NULLS FIRST'), [])
{%- endmacro %}
