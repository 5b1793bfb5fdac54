-- Provinces, cities and districts as they are now.
select * from {{ source('retail', 't_district') }}
