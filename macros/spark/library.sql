{# The library's macros in Spark's SQL. Each gives what its twin for DuckDB gives. #}

{% macro spark__explode(expression, outer) -%}
  {{ 'explode_outer' if outer else 'explode' }}({{ expression }})
{%- endmacro %}

{% macro spark__named_struct(fields) -%}
  named_struct({% for name, expression in fields.items() -%}
    {{ adapter.quote_text(name) }}, {{ expression }}{{ ', ' if not loop.last }}
  {%- endfor %})
{%- endmacro %}

{% macro spark__collect_set(expression) -%}
  sort_array(collect_set({{ expression }}))
{%- endmacro %}

{# Without a zone of its own, a time that the session's zone skips would be moved. #}
{% macro spark__epoch_ms_to_local(expression, timezone) -%}
  convert_timezone('UTC', {{ adapter.quote_text(timezone) }},
    timestamp_ntz '1970-01-01 00:00:00' + interval 1 second * floor(({{ expression }}) / 1000))
{%- endmacro %}

{% macro spark__latest_rows(table, rank) -%}
  select * except (wh_rank) from (select *, {{ rank }} as wh_rank from {{ table }} as candidates) as ranked where wh_rank = 1
{%- endmacro %}

{# Spark stops reading after the first value, so a second one is put behind it, which must be reached. #}
{% macro spark__valid_json(expression) -%}
  {% set strict = "map('allowSingleQuotes', 'false', 'allowNonNumericNumbers', 'false')" -%}
  case when get(from_json('[' || {{ expression }} || ',"\uFDD0"]', 'array<string>', {{ strict }}), 1) = '\uFDD0'
    then {{ expression }} end
{%- endmacro %}

{# Spark prints the number 12345678.5 as 1.23456785E7. Unless that is what a string says, it is written out again. #}
{% macro spark__json_value(expression, path) -%}
  transform(array(get_json_object({{ expression }}, {{ adapter.quote_text(path) }})), wh_value -> case
    when not regexp_like(wh_value, '^-?[0-9][.][0-9]+E-?[0-9]+$') or contains({{ expression }}, '"' || wh_value || '"') then wh_value
    when regexp_like(wh_value, 'E(-[1-6]|1?[0-9]|20)$') then regexp_replace(
      if(contains(wh_value, 'E-'), cast(cast(wh_value as decimal(38,30)) as string), cast(cast(wh_value as decimal(38,17)) as string)),
      '(?<![.])0+$', '')
    else lower(replace(wh_value, '.0E', 'E'))
  end)[0]
{%- endmacro %}

{% macro spark__regex_matches(expression, pattern) -%}
  regexp_like({{ expression }}, {{ adapter.quote_text(pattern) }})
{%- endmacro %}

{% macro spark__split_text(expression, separator) -%}
  split({{ expression }}, {{ adapter.quote_text(regex_escape(separator)) }})
{%- endmacro %}

{% macro spark__sha256_hex(expression) -%}
  sha2({{ expression }}, 256)
{%- endmacro %}
