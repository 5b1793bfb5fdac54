{{ shopmall_events(
  source('shopmall', 'goods_item'),
  {'goodsid': 'bigint', 'staytime': 'bigint', 'loadingtime': 'bigint'}
) }}
