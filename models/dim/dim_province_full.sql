select
  province.id,
  province.name as province_name,
  province.area_code,
  province.iso_code,
  province.iso_3166_2,
  province.region_id,
  region.region_name
from {{ source('gmall', 'base_province') }} as province
left join {{ source('gmall', 'base_region') }} as region on region.dt = province.dt and region.id = province.region_id
where province.dt = '{{ run_date }}'
