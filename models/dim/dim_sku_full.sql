with attrs as (
  select sku_id, {{ collect_set(['attr_id', 'value_id', 'attr_name', 'value_name']) }} as sku_attr_values
  from {{ source('gmall', 'sku_attr_value') }}
  where dt = '{{ run_date }}'
  group by sku_id
),

sale_attrs as (
  select
    sku_id,
    {{ collect_set(['sale_attr_id', 'sale_attr_value_id', 'sale_attr_name', 'sale_attr_value_name']) }}
      as sku_sale_attr_values
  from {{ source('gmall', 'sku_sale_attr_value') }}
  where dt = '{{ run_date }}'
  group by sku_id
)

select
  sku.id,
  sku.price,
  sku.sku_name,
  sku.sku_desc,
  sku.weight,
  sku.is_sale = 1 as is_sale,
  sku.spu_id,
  spu.spu_name,
  sku.category3_id,
  c3.name as category3_name,
  c3.category2_id,
  c2.name as category2_name,
  c2.category1_id,
  c1.name as category1_name,
  sku.tm_id,
  tm.tm_name,
  attrs.sku_attr_values,
  sale_attrs.sku_sale_attr_values,
  sku.create_time
from {{ source('gmall', 'sku_info') }} as sku
left join {{ source('gmall', 'spu_info') }} as spu on spu.dt = sku.dt and spu.id = sku.spu_id
left join {{ source('gmall', 'base_category3') }} as c3 on c3.dt = sku.dt and c3.id = sku.category3_id
left join {{ source('gmall', 'base_category2') }} as c2 on c2.dt = sku.dt and c2.id = c3.category2_id
left join {{ source('gmall', 'base_category1') }} as c1 on c1.dt = sku.dt and c1.id = c2.category1_id
left join {{ source('gmall', 'base_trademark') }} as tm on tm.dt = sku.dt and tm.id = sku.tm_id
left join attrs on attrs.sku_id = sku.id
left join sale_attrs on sale_attrs.sku_id = sku.id
where sku.dt = '{{ run_date }}'
