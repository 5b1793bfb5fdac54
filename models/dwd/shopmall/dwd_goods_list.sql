{{ shopmall_events(
  source('shopmall', 'goods_list'),
  {'loadingtime': 'bigint', 'loadingtype': 'tinyint', 'goodsnum': 'tinyint'}
) }}
