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
  {% if expression is string %}{{ return(adapter.dispatch('collect_set', 'wh')(expression)) }}{% endif %}
  {{ return(adapter.dispatch('collect_structs', 'wh')(named_expressions(expression))) }}
{% endmacro %}

{% macro duckdb__collect_set(expression) -%}
  coalesce(list_sort(list(distinct {{ expression }}) filter (where ({{ expression }}) is not null)), [])
{%- endmacro %}

{% macro default__collect_structs(fields) -%}
  {{ collect_set(named_struct(fields)) }}
{%- endmacro %}

{# Inside a struct DuckDB sorts NULL last whatever it is told, so each struct gets a key that puts NULL first. #}
{% macro duckdb__collect_structs(fields) -%}
  {% set sort_key -%}
    row({% for name in fields -%}
      wh_item.{{ adapter.quote(name) }} is not null, wh_item.{{ adapter.quote(name) }}{{ ', ' if not loop.last }}
    {%- endfor %})
  {%- endset -%}
  list_transform(
    list_sort(list_transform(
      coalesce(list(distinct {{ named_struct(fields) }}), []),
      lambda wh_item: struct_pack(sort_key := {{ sort_key }}, item := wh_item)
    )),
    lambda wh_keyed: wh_keyed.item
  )
{%- endmacro %}
