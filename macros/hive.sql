{# The library's macros in HiveQL, for models with dialect='hive'. #}

{% macro hive__regex_matches(expression, pattern) -%}
  ({{ expression }} rlike {{ adapter.quote_text(pattern) }})
{%- endmacro %}

{% macro hive__split_text(expression, separator) -%}
  split({{ expression }}, {{ adapter.quote_text(regex_escape(separator)) }})
{%- endmacro %}

{% macro hive__sha256_hex(expression) -%}
  sha2({{ expression }}, 256)
{%- endmacro %}

{% macro hive__explode(expression, outer) -%}
  {{ spark__explode(expression, outer) }}
{%- endmacro %}

{% macro hive__named_struct(fields) -%}
  {{ spark__named_struct(fields) }}
{%- endmacro %}

{% macro hive__collect_set(expression) -%}
  {{ spark__collect_set(expression) }}
{%- endmacro %}

{% macro hive__collect_structs(fields) -%}
  {{ default__collect_structs(fields) }}
{%- endmacro %}

{% macro hive__valid_json(expression) -%}
  case when get_json_object({{ expression }}, '$') is not null then {{ expression }} end
{%- endmacro %}

{% macro hive__json_value(expression, path) -%}
  get_json_object({{ expression }}, {{ adapter.quote_text(path) }})
{%- endmacro %}

{% macro hive__epoch_ms_to_local(expression, timezone) -%}
  from_utc_timestamp(
    timestamp '1970-01-01 00:00:00' + interval (cast(floor(({{ expression }}) / 86400000) as int)) day
      + interval (cast(pmod(floor(({{ expression }}) / 1000), 86400) as int)) second,
    {{ adapter.quote_text(timezone) }})
{%- endmacro %}
