{# What a clock in `timezone` showed at a time given in epoch milliseconds, cut down to the second. #}
{% macro epoch_ms_to_local(expression, timezone=project_timezone) %}
  {{ return(adapter.dispatch('epoch_ms_to_local', 'wh')(expression, timezone)) }}
{% endmacro %}

{% macro duckdb__epoch_ms_to_local(expression, timezone) -%}
  timezone({{ adapter.quote_text(timezone) }}, to_timestamp(floor(({{ expression }}) / 1000)))
{%- endmacro %}

{% macro epoch_ms_to_date(expression, timezone=project_timezone) -%}
  cast({{ epoch_ms_to_local(expression, timezone) }} as date)
{%- endmacro %}
