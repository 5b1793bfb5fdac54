{# Reading history: tables whose rows are valid from start_date to end_date, both included. #}

{# A select of the versions that were valid on one day. #}
{% macro as_of(relation, day=run_date) -%}
  select * from {{ table_argument(relation) }} as versions
  where {{ valid_on(adapter.quote_text(day | string), 'versions') }}
{%- endmacro %}

{# A join condition: the version in `alias` was valid on the day of `expression`, a date or a time. #}
{% macro valid_on(expression, alias) -%}
  (cast({{ expression }} as date) between {{ alias }}.start_date and {{ alias }}.end_date)
{%- endmacro %}

{# A select of one row per key: the one with the greatest `order_by`, where NULL counts as least. #}
{% macro latest_rows(relation, key, order_by) %}
  {% set rank -%}
    row_number() over (partition by {{ list_argument(key) | join(', ') }} order by
      {%- for expression in list_argument(order_by) %} {{ expression }} desc nulls last{{ ',' if not loop.last }}{% endfor %})
  {%- endset %}
  {{ return(adapter.dispatch('latest_rows', 'wh')(table_argument(relation), rank)) }}
{% endmacro %}

{% macro duckdb__latest_rows(table, rank) -%}
  select * from {{ table }} as candidates qualify {{ rank }} = 1
{%- endmacro %}

{# Fails on a version that lacks a date, ends before it starts or overlaps the one before. Two open rows overlap. #}
{% test scd2_history(model, unique_key) %}
  {% set key = list_argument(unique_key) | join(', ') %}
  select *
  from (
    select
      {{ key }}, start_date, end_date,
      lag(end_date) over (partition by {{ key }} order by start_date, end_date) as previous_end_date
    from {{ model }}
  ) as versions
  where start_date is null or end_date is null or end_date < start_date or start_date <= previous_end_date
{% endtest %}
