{#
  A whole SCD2 history with one day's changes applied. `history` has `columns`, then start_date and end_date;
  `changes` has `columns`, and one row for each key. A change holds from `day` through the date in its `until`
  column, or for good, and what the history says of other days stays. So the same rule loads a new day and restates
  an old one.
#}
{% macro scd2_merge(history, changes, unique_key, columns=none, day=none, deleted_flag=none, until=none) -%}
  {%- set keys = [unique_key] if unique_key is string else unique_key -%}
  {%- if columns is none -%}
    {%- set described = get_columns_in_query('select * from ' ~ changes ~ ' as c') if execute else keys -%}
    {%- set columns = described | reject('in', [deleted_flag, until]) | list -%}
  {%- endif -%}
  {%- set first_day = "date '" ~ (day or run_date) ~ "'" -%}
  {%- set last_day = 'c.' ~ adapter.quote(until) if until else "date '9999-12-31'" -%}
  {%- set names = [] -%}
  {%- for column in columns -%}{%- do names.append(adapter.quote(column)) -%}{%- endfor -%}
  {%- set same_key -%}
    {%- for key in keys %}{{ ' and ' if not loop.first }}h.{{ adapter.quote(key) }} is not distinct from c.{{ adapter.quote(key) }}{% endfor -%}
  {%- endset -%}
  {%- set by_key -%}
    partition by {% for key in keys %}{{ ', ' if not loop.first }}{{ adapter.quote(key) }}{% endfor %} order by start_date
  {%- endset -%}

with _wh_pieces as (
    select h.{{ names | join(', h.') }}, h.start_date,
        case when c._wh_changed then least(h.end_date, {{ first_day }} - 1) else h.end_date end as end_date
    from {{ history }} as h
    left join (select *, true as _wh_changed from {{ changes }} as c) as c on {{ same_key }}
    where c._wh_changed is null or h.start_date < {{ first_day }}

    union all
    select c.{{ names | join(', c.') }}, {{ first_day }}, {{ last_day }}
    from {{ changes }} as c
    {%- if deleted_flag %}
    where not coalesce(c.{{ adapter.quote(deleted_flag) }}, false)
    {%- endif %}
    {%- if until %}

    union all
    select h.{{ names | join(', h.') }}, greatest(h.start_date, {{ last_day }} + 1), h.end_date
    from {{ history }} as h
    join {{ changes }} as c on {{ same_key }}
    where h.end_date > {{ last_day }}
    {%- endif %}
),

_wh_compared as (
    select *,
        lag(end_date) over ({{ by_key }}) as _wh_previous_end,
        max(end_date) over ({{ by_key }} rows between unbounded preceding and unbounded following) as _wh_last_end,
        lag(end_date) over ({{ by_key }}) is not distinct from start_date - 1
        {%- for name in names %}
            and lag({{ name }}) over ({{ by_key }}) is not distinct from {{ name }}
        {%- endfor %} as _wh_continues
    from _wh_pieces
)

select {{ names | join(', ') }}, start_date,
    coalesce(lead(_wh_previous_end) over ({{ by_key }}), _wh_last_end) as end_date
from _wh_compared
where not _wh_continues
{%- endmacro %}
