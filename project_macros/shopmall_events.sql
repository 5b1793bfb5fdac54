{# The day's events in one of shopmall's logs: the fields that all of them have, then `own_fields` (name to type). #}
{% macro shopmall_events(feed, own_fields={}) -%}
{% set common_fields = {
  'uid': 'bigint', 'did': 'string', 'platform': 'tinyint', 'ver': 'string', 'code': 'string', 'net': 'tinyint',
  'brand': 'string', 'model': 'string', 'display': 'string', 'os': 'string', 'timestamp': 'bigint',
} -%}

with distinct_lines as (
  select distinct line from {{ feed }} where dt = '{{ run_date }}'
),

events as (
  select {{ valid_json('line') }} as event from distinct_lines
)

select
{%- for name, type in dict(common_fields, **own_fields).items() %}
  {%- set text = json_value('event', '$.' ~ name) %}
  {{ text if type == 'string' else text_to_integer(text, type) }} as {{ name }}{{ ',' if not loop.last }}
{%- endfor %}
from events
where {{ json_value('event', '$.did') }} <> ''
{%- endmacro %}
