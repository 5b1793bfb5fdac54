-- The stores that were created or updated on each day. The first day holds them all.
select * from {{ source('retail', 't_store') }}
