{# Those of dbt's cross-database macros whose usual SQL Spark lacks, or reads in another way. #}

{% macro spark__any_value(expression) -%}
  any_value({{ expression }}, true)
{%- endmacro %}

{% macro spark__listagg(measure, delimiter_text="','", order_by_clause=none, limit_num=none) -%}
  {%- set text = 'cast(' ~ measure ~ ' as string)' -%}
  {%- set order = ' within group (' ~ order_by_clause ~ ')' if order_by_clause else '' -%}
  {%- if limit_num -%}
    array_join(slice(split(listagg({{ text }}, '\uFDD0'){{ order }}, '\uFDD0'), 1, {{ limit_num }}), {{ delimiter_text }})
  {%- else -%}
    listagg({{ text }}, {{ delimiter_text }}){{ order }}
  {%- endif -%}
{%- endmacro %}

{% macro spark__array_construct(inputs=[], data_type='integer') -%}
  {%- if inputs -%}
    array({{ inputs | join(', ') }})
  {%- else -%}
    cast(array() as array<{{ data_type }}>)
  {%- endif -%}
{%- endmacro %}

{% macro spark__array_concat(array_1, array_2) -%}
  concat({{ array_1 }}, {{ array_2 }})
{%- endmacro %}

{% macro spark__split_part(string_text, delimiter_text, part_number) -%}
  try_element_at(split({{ string_text }}, '\\Q' || {{ delimiter_text }} || '\\E'), {{ part_number }})
{%- endmacro %}

{% macro spark__current_timestamp_in_utc_backcompat() -%}
  convert_timezone('UTC', localtimestamp())
{%- endmacro %}

{% macro spark__dateadd(datepart, interval, from_date_or_timestamp) -%}
  timestampadd({{ datepart }}, {{ interval }}, {{ from_date_or_timestamp }})
{%- endmacro %}

{# timestampdiff counts whole periods, so both moments are first moved to the start of theirs. #}
{% macro spark__datediff(first_date, second_date, datepart) -%}
  {%- set starts = [] -%}
  {%- for moment in [first_date, second_date] -%}
    {%- set from_sunday = 'timestampadd(day, 1, ' ~ moment ~ ')' if datepart | lower == 'week' else moment -%}
    {%- do starts.append(dbt.date_trunc(datepart, from_sunday)) -%}
  {%- endfor -%}
  timestampdiff({{ datepart }}, {{ starts | join(', ') }})
{%- endmacro %}

{% macro spark__generate_series(upper_bound) -%}
  select id as generated_number from range(1, {{ upper_bound }} + 1)
{%- endmacro %}
