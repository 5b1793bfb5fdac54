{# Several levels of totals in one query. The first three follow `group by`. #}

{% macro grouping_sets(sets) -%}
  grouping sets ({% for columns in sets %}({{ list_argument(columns) | join(', ') }}){{ ', ' if not loop.last }}{% endfor %})
{%- endmacro %}

{% macro cube(columns) -%}
  cube ({{ list_argument(columns) | join(', ') }})
{%- endmacro %}

{% macro rollup(columns) -%}
  rollup ({{ list_argument(columns) | join(', ') }})
{%- endmacro %}

{#
  Which level a row belongs to, as one bit per column. A bit is 1 when its column is aggregated away, and the first
  column is the highest bit. With `legacy`, as in Hive before 2.3, both are the other way round.
  Spark's own grouping_id() insists on the order of `group by`, so the bits are added up here.
#}
{% macro grouping_id(columns, legacy=false) -%}
  cast({% for column in list_argument(columns) -%}
    {% if legacy -%}
      (1 - grouping({{ column }})) * {{ 2 ** loop.index0 }}
    {%- else -%}
      grouping({{ column }}) * {{ 2 ** loop.revindex0 }}
    {%- endif %}{{ ' + ' if not loop.last }}
  {%- endfor %} as int)
{%- endmacro %}
