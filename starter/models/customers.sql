-- The select gives one day's changes. wh keeps each customer's last one, and adds start_date and end_date.
{{ config(materialized='snapshot', strategy='changes', unique_key='customer_id', order_by='changed_at') }}

select
  customer_id,
  {{ mask_name('name') }} as name,
  {{ mask_phone('phone') }} as phone,
  {{ mask_email('email') }} as email,
  city,
  changed_at
from {{ source('shop', 'customers') }}
where dt = '{{ run_date }}'
